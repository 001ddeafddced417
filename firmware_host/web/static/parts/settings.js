// The Settings tab.
import { api } from "../api.js";
import { field, h, segments, select, toggle } from "../dom.js";
import { currentState, on, onChange } from "../live.js";
import { t } from "../words.js";
import { devicesPart } from "./devices.js";

/** Tie a control's `property` to a setting, both ways. */
function bound(name, control, property = "value", read = (value) => value) {
  const show = () => (control[property] = currentState().settings[name]);
  control.addEventListener("change", async () => {
    if (!(await api("PATCH", "/api/settings", { [name]: read(control[property]) }))) show();
  });
  onChange((state) => state.settings[name], show);
  return control;
}

function slider(name, label, min) {
  return field(label, bound(name, h("input", { type: "range", min, max: 100, step: 5 }), "value", Number));
}

function onOff(name, label) {
  const element = toggle(label);
  bound(name, element.control, "checked");
  return element;
}

function help(name, label) {
  const levels = [
    ["none", t("No help")],
    ["targets", t("Show where a piece may go")],
    ["warnings", t("Also warn where it would be lost")],
  ];
  return field(label, bound(name, select(levels)));
}

const group = (title, ...children) => h("section", { class: "stack group" }, h("h2", {}, title), children);

export function mountSettings(root, simulator, voice) {
  const colours = [
    ["standard", t("Bright")],
    ["colour-blind", t("Colour-blind")],
    ["calm", t("Calm")],
  ];
  const trace = group(
    t("Did the board misread a move?"),
    h("p", { class: "muted" }, t("Save what the sensors saw, and send the file with your report.")),
    h("a", { class: "button", href: "/api/trace.jsonl", download: true }, t("Save a trace")),
  );
  on("you", (you) => (trace.hidden = !you.control));
  root.append(
    simulator,
    group(
      t("Help and rules"),
      help("help_white", t("Help for White")),
      help("help_black", t("Help for Black")),
      onOff("touch_move", t("Touch-move: a piece that is lifted must be moved")),
      onOff("turned", t("Turn the board: Black sits on White's side")),
    ),
    group(
      t("Lights"),
      slider("brightness", t("Brightness"), 5),
      bound("colours", segments(t("Colours"), colours)),
    ),
    group(t("Voice"), slider("volume", t("Volume"), 0), onOff("say_every_move", t("Say every move")), voice),
    group(t("Phones and tablets"), devicesPart()),
    trace,
    h(
      "p",
      { class: "muted credit" },
      t("Boardlight is free software (GPL). The pieces are by Colin Burnett."),
    ),
  );
}
