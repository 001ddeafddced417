// The form for a new game.
import { api } from "../api.js";
import { miniBoard } from "../board.js";
import { button, confirmed, dialog, field, h, icon, segments, select, setText } from "../dom.js";
import { currentState, may } from "../live.js";
import { SIDES } from "../names.js";
import { other } from "../position.js";
import { t, tn } from "../words.js";
import { offerPairing } from "./pairing.js";

const minutes = (n) => tn("{n} minute each", "{n} minutes each", n);
const number = (value, min, max) =>
  h("input", { type: "number", value, min, max, step: "any", required: true });
const pair = (...fields) => h("div", { class: "pair" }, fields);

/** What is hidden must not hold the form up with a value that it cannot show. */
function reveal(element, shown) {
  element.hidden = !shown;
  for (const input of element.querySelectorAll("input")) input.disabled = !shown;
}

function playersPart() {
  const opponent = segments(t("Play against"), [
    ["human", t("A person")],
    ["engine", t("The computer")],
  ]);
  const colour = segments(t("Your pieces"), [...Object.entries(SIDES), ["either", t("Surprise me")]]);
  const level = segments(
    t("Level: 1 is for beginners, 8 is the strongest"),
    [..."12345678"].map((n) => [n, n]),
  );
  level.value = 2;
  const [own, white, black] = [0, 1, 2].map(() => h("input", { maxlength: 60, autocomplete: "off" }));
  const alone = h("div", { class: "stack" }, level, colour, field(t("Your name"), own));
  const together = pair(field(t("White's name"), white), field(t("Black's name"), black));
  return {
    elements: [opponent, alone, together],
    update() {
      reveal(alone, opponent.value === "engine");
      reveal(together, opponent.value === "human");
    },
    wish() {
      if (opponent.value === "human") return { white_name: white.value, black_name: black.value };
      const side = colour.value === "either" ? (Math.random() < 0.5 ? "white" : "black") : colour.value;
      return { [other(side)]: "engine", [`${side}_name`]: own.value, level: Number(level.value) };
    },
  };
}

function clockPart() {
  const usual = [5, 10, 15, 30].map((n) => [n, minutes(n)]);
  const choice = select([["", t("No clock")], ...usual, ["own", t("Another time, with increment or delay")]]);
  const [main, extra] = [number(15, 0.25, 1440), number(10, 0, 3600)];
  const kind = segments(t("Those seconds are"), [
    ["increment", t("Added on")],
    ["delay", t("A delay")],
  ]);
  const own = h(
    "div",
    { class: "stack" },
    pair(field(t("Minutes each"), main), field(t("Seconds a move"), extra)),
    kind,
  );
  return {
    elements: [field(t("Clock"), choice), own],
    update: () => reveal(own, choice.value === "own"),
    wish() {
      if (choice.value === "own")
        return { clock: { seconds: main.value * 60, [kind.value]: Number(extra.value) } };
      return choice.value ? { clock: { seconds: choice.value * 60 } } : {};
    },
  };
}

function positionPart() {
  const choice = select([
    ["usual", t("The usual start")],
    ["960", t("Chess960: the back ranks shuffled")],
    ["fen", t("Another position (FEN)")],
    ["fen-960", t("A Chess960 position (FEN)")],
  ]);
  const fen = h("input", { required: true, maxlength: 200, spellcheck: "false", autocapitalize: "off" });
  const preview = miniBoard();
  const own = h("div", { class: "stack" }, field("FEN", fen), preview.element);
  return {
    elements: [field(t("Starting position"), choice), own],
    update() {
      reveal(own, choice.value.startsWith("fen"));
      const rows = fen.value.match(/([1-8pnbrqk]{1,8}\/){7}[1-8pnbrqk]{1,8}/i)?.[0];
      preview.element.hidden = !rows;
      if (rows) preview.show(rows);
    },
    wish: () => ({ chess960: choice.value.endsWith("960"), fen: own.hidden ? null : fen.value }),
  };
}

// One form for the page's life, so that the next game is offered as the last one was.
const parts = [playersPart(), clockPart(), positionPart()];
const warning = h("p", { class: "muted" });
const update = () => parts.forEach((part) => part.update());
const form = h(
  "form",
  { class: "stack", oninput: update, onsubmit: start },
  parts.map((part) => part.elements),
  warning,
  h("button", { class: "primary" }, t("Start the game")),
);

async function start(event) {
  event.preventDefault();
  if (!(await api("POST", "/api/games", Object.assign({}, ...parts.map((part) => part.wish()))))) return;
  form.closest("dialog")?.close();
  scrollTo({ top: 0 });
}

async function open() {
  if (!may.control) return offerPairing();
  const { may_help, moves, result } = currentState();
  if (!may_help && !result && !(await confirmed(t("Leave the game on lichess?"), t("Yes, leave it")))) return;
  setText(warning, moves.length && !result ? t("The game on the board now will be left unfinished.") : "");
  update();
  dialog(t("New game"), form);
}

export const newGameButton = () => button([icon("new"), t("New game")], open, { class: "primary" });
