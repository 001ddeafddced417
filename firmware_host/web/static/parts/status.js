// The card by the board: what to do now, what is wrong, and what the board needs to be told.
import { api } from "../api.js";
import { piece } from "../board.js";
import { button, fill, h, setText } from "../dom.js";
import { currentState, onChange, onState } from "../live.js";
import { KINDS } from "../names.js";
import { figurine } from "../notation.js";
import { other, toMove } from "../position.js";
import { t } from "../words.js";
import { newGameButton } from "./new-game.js";

const NOTICE_MS = 9000;

/** Returns a function that adds an empty place to the card, for a panel's own controls. */
export function mountStatus(root, panels) {
  const praise = h("p", { class: "note good" });
  const teaching = h("p");
  const headline = h("p", { class: "headline" });
  const problem = h("p", { class: "note warning problem" });
  const words = h(
    "div",
    { class: "stack", "aria-live": "polite" },
    praise,
    teaching,
    headline,
    problem,
    notice(),
    waysOut(),
  );
  const again = newGameButton();
  const explain = button("", () => api("POST", "/api/ways-out"));
  const next = h("div", { class: "row slot" }, again, explain);
  root.append(words, promotion(), choices(), claim(), next);
  onState((state) => {
    const { lesson } = state;
    const fromPanel = panels.map((panel) => panel.headline?.(state)).find(Boolean);
    setText(praise, lesson?.praise.join(" ") ?? "");
    setText(teaching, lesson?.say ?? "");
    setText(
      headline,
      lesson ? (lesson.instruction ?? "") : (fromPanel ?? state.menu?.prompt ?? state.status),
    );
    setText(problem, (lesson ?? state).problem ?? "");
    headline.classList.toggle("long", headline.textContent.length > 45);
    again.hidden = state.phase !== "over";
    explain.hidden = !state.can_explain || Boolean(state.ways_out);
    setText(explain, state.result ? t("Why is there no way out?") : t("Show the ways out"));
  });
  return () => root.appendChild(h("div", { class: "slot stack" }));
}

function notice() {
  const line = h("p", { class: "note" });
  const old = JSON.stringify(currentState().notice);
  let timer;
  onChange(
    (state) => state.notice,
    (said) => {
      clearTimeout(timer);
      line.dataset.text = said && JSON.stringify(said) !== old ? said.text : "";
      timer = setTimeout(() => setText(line, (line.dataset.text = "")), NOTICE_MS);
    },
  );
  onState((state) => {
    const shown = [state.status, state.problem, state.menu?.prompt, ...Object.values(state.faults)];
    if (state.lesson || shown.includes(line.dataset.text)) line.dataset.text = "";
    setText(line, line.dataset.text);
  });
  return line;
}

function waysOut() {
  const list = h("ol", { class: "ways" });
  onChange(
    (state) => state.ways_out,
    (ways) => {
      list.hidden = !ways;
      fill(
        list,
        ways?.lines.map((line, n) => h("li", { "aria-current": n === ways.current }, line)),
      );
    },
  );
  return list;
}

/** A box that is there only while `pick(state)` is truthy. */
function question(pick, draw) {
  const box = h("div", { class: "question stack", role: "group" });
  onChange(pick, (value) => {
    box.hidden = !value;
    fill(box, value && draw(value));
  });
  return h("div", { class: "slot", "aria-live": "polite" }, box);
}

function promotion() {
  const promoting = (state) => {
    const made = state.moves[state.played - 1]?.[4];
    return state.promotion && { made, side: made ? other(toMove(state.wood_fen)) : toMove(state.wood_fen) };
  };
  return question(promoting, ({ made, side }) => {
    const option = (kind) =>
      button(
        [piece(side === "white" ? kind.toUpperCase() : kind), KINDS[kind.toUpperCase()]],
        () => api("POST", "/api/game/promote", { piece: kind }),
        { "aria-pressed": kind === made },
      );
    return [
      h("p", {}, t("What does the pawn become?")),
      h("div", { class: "tiles" }, [..."qrbn"].map(option)),
    ];
  });
}

function choices() {
  const option = ({ san, moves }) => button(figurine(san), () => api("POST", "/api/game/choose", { moves }));
  return question(
    (state) => state.choices.length > 0 && state.choices,
    (lines) => [h("p", {}, t("Which was played?")), h("div", { class: "row" }, lines.map(option))],
  );
}

function claim() {
  const reasons = {
    threefold_repetition: t("The same position has come up three times."),
    fifty_moves: t("Fifty moves have gone by with no capture and no pawn move."),
  };
  const claimIt = () => api("POST", "/api/game/draw", { how: "claim" });
  return question(
    (state) => state.may_help && state.claim,
    (reason) => [h("p", {}, reasons[reason]), button(t("Claim a draw"), claimIt)],
  );
}
