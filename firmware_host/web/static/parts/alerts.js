// What stands until somebody sees to it: warnings, faulty sensors, and a device that is not paired.
import { button, fill, h } from "../dom.js";
import { on, onChange } from "../live.js";
import { t } from "../words.js";
import { offerPairing } from "./pairing.js";

export function mountAlerts(root) {
  const watching = h(
    "div",
    { class: "note spread" },
    h("span", {}, t("You are watching. Pair this device to control the board.")),
    button(t("Pair"), offerPairing, { class: "primary" }),
  );
  const warnings = h("div", { class: "stack slot" });
  root.append(watching, warnings);
  on("you", (you) => (watching.hidden = you.control));
  addEventListener("pairing-needed", offerPairing);
  onChange(
    (state) => [
      ...Object.values(state.faults),
      ...Object.values(state.warnings),
      ...(state.pairing ? [t("A device asks to be paired. Lift the lit piece only if you know whose it is.")] : []),
    ],
    (texts) => fill(warnings, texts.map((text) => h("p", { class: "note warning" }, text))),
  );
}
