// The board's address as a QR code, and the paired devices.
import { api } from "/static/api.js";
import { button, confirmed, dialog, field, fill, h, refill } from "/static/dom.js";
import { currentState, on, onChange } from "/static/live.js";
import { language, t } from "/static/words.js";

function addressNote({ network, url, qr }) {
  const note = (text) => h("p", { class: "muted" }, text);
  if (currentState().sim)
    return note(t("The simulator is for this computer only. A real board can serve a phone."));
  if (!network)
    return note(
      t("Other devices cannot open this page. The manual says how to let them, under “Use the page”."),
    );
  if (!url) return note(t("The board is not on a network yet."));
  return [
    note(t("Scan this with a phone on the same network.")),
    h("img", { class: "qr", src: qr, alt: t("The board's address as a QR code") }),
    h("a", { class: "address", href: url }, url),
  ];
}

function deviceRow(device) {
  const name = device.name || t("A device");
  const date = new Date(`${device.paired}T12:00`).toLocaleDateString(language.split(/[_@]/)[0]);
  const path = `/api/devices/${encodeURIComponent(device.id)}`;
  async function remove() {
    if (await confirmed(t("Should {name} only watch from now on?", { name }), t("Unpair"))) await api("DELETE", path);
  }
  function rename() {
    const input = h("input", { value: device.name, maxlength: 60, required: true, autocomplete: "off" });
    async function onsubmit(event) {
      event.preventDefault();
      if (await api("PATCH", path, { name: input.value })) box.close();
    }
    const save = h("button", { class: "primary" }, t("Rename"));
    const box = dialog(name, h("form", { class: "stack", onsubmit }, field(t("This device's name"), input), save));
    input.select();
  }
  const own = device.this && h("span", { class: "badge" }, t("this one"));
  const about = h("div", { class: "grow" }, h("div", {}, name), h("small", { class: "muted" }, date), " ", own);
  const buttons = [button(t("Rename"), rename, { class: "quiet" }), button(t("Unpair"), remove, { class: "quiet danger" })];
  return h("li", { class: "spread device" }, about, buttons);
}

export function devicesPart() {
  const address = h("div", { class: "stack" });
  const list = h("ul", { class: "list", "aria-label": t("Paired devices") });
  async function showDevices() {
    const answer = currentState().paired ? await api("GET", "/api/devices") : null;
    refill(list, answer?.devices.map(deviceRow));
  }
  on("online", async (online) => {
    const answer = online && (await api("GET", "/api/address"));
    if (answer) fill(address, addressNote(answer));
  });
  onChange((state) => state.devices_changed, showDevices);
  return [address, list];
}
