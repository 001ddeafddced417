// What stands until somebody sees to it: warnings, faulty sensors, and a device that is not paired.
import { button, fill, h, setText } from "../dom.js";
import { on, onChange } from "../live.js";
import { t } from "../words.js";
import { offerPairing } from "./pairing.js";

const HUSHED = "boardlight-hushed";

/** Many boards have no speaker and never will, so this one warning can be put away. */
function voiceWarning() {
  const words = h("span");
  const note = h("div", { class: "note spread hushable" }, words);
  function hush() {
    localStorage.setItem(HUSHED, words.textContent);
    note.hidden = true;
  }
  note.append(button("×", hush, { class: "quiet close", "aria-label": t("Hide this message") }));
  onChange(
    (state) => state.warnings.voice ?? "",
    (text) => {
      setText(words, text);
      note.hidden = !text || text === localStorage.getItem(HUSHED);
    },
  );
  return note;
}

export function mountAlerts(root) {
  const watching = h(
    "div",
    { class: "note spread" },
    h("span", {}, t("You are watching. Pair this device to control the board.")),
    button(t("Pair"), offerPairing, { class: "primary" }),
  );
  const warnings = h("div", { class: "stack slot" });
  root.append(watching, warnings, voiceWarning());
  on("you", (you) => (watching.hidden = you.control));
  addEventListener("pairing-needed", offerPairing);
  onChange(
    (state) => [
      ...Object.values(state.faults),
      ...Object.values({ ...state.warnings, voice: null }).filter(Boolean),
      ...(state.pairing
        ? [t("A device asks to be paired. Lift the lit piece only if you know whose it is.")]
        : []),
    ],
    (texts) =>
      fill(
        warnings,
        texts.map((text) => h("p", { class: "note warning" }, text)),
      ),
  );
}
