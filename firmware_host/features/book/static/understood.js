// The pieces as the board has understood them. Pressing one lets the player say what it really is.
import { api } from "/static/api.js";
import { piece } from "/static/board.js";
import { button, chosen, h, refill } from "/static/dom.js";
import { onChange } from "/static/live.js";
import { PIECES } from "/static/names.js";
import { placement } from "/static/position.js";
import { t } from "/static/words.js";

const ORDER = "KQRBNPkqrbnp";
/** @type {Record<string, string>} */
const NAMES = PIECES;

export function understood() {
  const box = h("div", { class: "stack understood" });
  onChange(
    (/** @type {any} */ state) => state.book,
    (/** @type {{placement: string, correctable: boolean} | null} */ book) => {
      const pieces = book?.correctable ? Object.entries(placement(book.placement)) : [];
      pieces.sort(([, one], [, other]) => ORDER.indexOf(one) - ORDER.indexOf(other));
      box.hidden = pieces.length === 0;
      refill(
        box,
        h("p", { class: "muted" }, t("If one of these is wrong, press it.")),
        h("div", { class: "row" }, pieces.map(drawPiece)),
      );
    },
  );
  return box;
}

/** @param {[string, string]} standing */
function drawPiece([square, letter]) {
  async function correct() {
    const kinds = [...ORDER].map((each) => [each, NAMES[each]]);
    const named = await chosen(t("Which piece stands on {square}?", { square }), kinds);
    if (named) await api("PUT", "/api/book/piece", { square, piece: named });
  }
  return button([piece(letter), square], correct, { "aria-label": `${square}, ${NAMES[letter]}` });
}
