// The list of moves.
import { fill, h, setText } from "../dom.js";
import { onChange } from "../live.js";
import { figurine, spoken } from "../notation.js";
import { toMove } from "../position.js";
import { t } from "../words.js";

function cell(san, ply, { played, settled }) {
  const [look, note] =
    ply >= played
      ? ["waiting", t("still to be made on the board")]
      : ply >= settled
        ? ["provisional", t("the board may still correct this move")]
        : ["settled"];
  return h(
    "span",
    { class: `move ${look}`, title: note },
    figurine(san),
    note && h("span", { class: "sr-only" }, note),
  );
}

function rows({ sans, start, ...marks }) {
  const cells = sans.map((san, ply) => cell(san, ply, marks));
  if (toMove(start) === "black" && cells.length) cells.unshift(h("span", { class: "move" }, "…"));
  const first = Number(start.split(" ")[5]);
  return Array.from({ length: Math.ceil(cells.length / 2) }, (_, row) =>
    h("li", {}, h("span", { class: "muted" }, `${first + row}.`), cells[2 * row], cells[2 * row + 1]),
  );
}

export function moveList() {
  const list = h("ol", { class: "moves", tabindex: 0, "aria-label": t("Moves") });
  const none = h("p", { class: "muted no-moves" }, t("The moves will be written here."));
  const score = h("p", { class: "score" });
  const latest = h("p", { class: "sr-only", "aria-live": "polite" });
  document.body.append(latest); // outside the tab, so that it is heard whichever is open
  const toEnd = () => (list.scrollTop = list.scrollHeight);
  new ResizeObserver(toEnd).observe(list);
  onChange(
    ({ sans, start_fen, played, settled, result }) => ({ sans, start: start_fen, played, settled, result }),
    (game) => {
      fill(list, rows(game));
      [list.hidden, none.hidden] = [!game.sans.length, game.sans.length > 0];
      setText(score, game.result?.replaceAll("1/2", "½").replace("-", "–").replace("*", "") ?? "");
      setText(latest, game.sans.length ? spoken(game.sans.at(-1)) : "");
      toEnd();
    },
  );
  return h("div", { class: "sheet" }, none, list, score);
}
