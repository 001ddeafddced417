// The simulator's wooden pieces. The board only feels magnets, so which piece is which is kept here.
import { h, setText } from "../dom.js";
import { currentState, onState } from "../live.js";
import { PIECES } from "../names.js";
import { handwork, hexOf, occupancy, opposite, placement, squaresOf, toMove } from "../position.js";
import { t } from "../words.js";
import { guessPieces } from "./guess.js";
import { mountHelper } from "./helper.js";
import { listen } from "./input.js";
import { Magnets, asBuilt } from "./magnets.js";
import { Tray } from "./tray.js";

const CALM_MS = 300;
const rekeyed = (pieces, move) =>
  Object.fromEntries(Object.entries(pieces).map(([at, one]) => [move(at), one]));

const wanted = (state) => state.lesson?.wanted ?? placement(state.wood_fen);

export class Simulator {
  pieces = {};
  /** `{piece, from, over, touching, dragged}`. `from` is null for a piece out of the tray. */
  hand = null;
  sliding = false;
  busy = false;
  #carried = []; // by other hands than the user's
  #loose = []; // pieces whose magnets were taken away elsewhere, newest first
  #turned = currentState().settings.turned;
  #calm = null;
  #tray = new Tray();
  #magnets = new Magnets(() => this.#follow());
  #told = h("p", { class: "sr-only", "aria-live": "polite" });

  constructor(board, redraw) {
    this.board = board;
    this.redraw = redraw;
    this.tray = this.#tray.element;
  }

  start(beside, options) {
    document.body.append(this.#told);
    listen(this);
    this.review = mountHelper(this, beside, options);
    onState(() => this.#follow());
  }

  scene() {
    const raised = Object.fromEntries(this.#carried.map(({ from, piece }) => [from, piece]));
    this.#tray.draw([...Object.values(this.pieces), ...Object.values(raised)], this.hand);
    if (this.hand?.over && !this.hand.dragged) raised[this.hand.over] = this.hand.piece;
    return { pieces: this.pieces, raised };
  }

  lift(square) {
    this.#hold({ piece: this.pieces[square], from: square, over: square, touching: this.sliding });
    delete this.pieces[square];
    this.#moved();
  }

  takeFromTray(piece) {
    this.#hold({ piece, from: null, over: null, touching: false });
    this.#show();
  }

  /** The hand passes over a square, or over none. A sliding piece sets off the sensors on its way. */
  hover(square, touching) {
    const { hand } = this;
    if (hand.over === square && hand.touching === touching) return;
    const felt = touching || hand.touching;
    Object.assign(hand, { over: square, touching });
    if (felt) this.#moved();
    else this.#show();
  }

  /** Whatever stands there goes to the tray first, so that its square reads empty for a moment. */
  put(square) {
    const { piece, over, dragged } = this.hand;
    this.hand = null;
    if (this.pieces[square]) {
      delete this.pieces[square];
      this.#moved({ linger: true });
    }
    this.pieces[square] = piece;
    setText(this.#told, t("Put down on {square}.", { square }));
    this.#moved();
    if (over && !dragged) this.board.glide(over, square);
  }

  putBack() {
    if (this.hand.from) this.put(this.hand.from);
    else this.putInTray();
  }

  putInTray() {
    this.hand = null;
    setText(this.#told, t("Put in the tray."));
    this.#moved();
  }

  /** Make the wood what the game or the lesson wants. */
  arrange() {
    return this.#byItself(async (state) => {
      for (const square of state.lesson?.clear ?? []) delete this.pieces[square];
      if (state.lesson?.clear.length) await this.#moved({ linger: true });
      this.pieces = { ...wanted(currentState()) };
      await this.#moved({ linger: true });
    });
  }

  /** Make the move that the lights ask for, as a tidy hand would. */
  carryOut() {
    return this.#byItself((state) => this.#carry(handwork(this.pieces, state.moves[state.played])));
  }

  /** Do the rest of a castling or an en passant capture. */
  finish() {
    return this.#byItself(({ lights }) => {
      const [from, to] = ["illegal", "missing"].map((role) =>
        Object.keys(lights).find((at) => lights[at] === role),
      );
      const piece = this.pieces[from] ?? (toMove(currentState().wood_fen) === "white" ? "R" : "r");
      return this.#carry(to ? { carried: [{ piece, from: from ?? to, to }] } : { victim: from, carried: [] });
    });
  }

  async #carry({ victim, carried }) {
    for (const one of carried) {
      delete this.pieces[one.from];
      this.#carried.push(one);
      await this.#moved({ linger: true });
    }
    delete this.pieces[victim];
    if (victim) await this.#moved({ linger: true });
    for (const { piece, from, to } of carried) {
      this.pieces[to] = piece;
      this.#carried.shift();
      const landed = this.#moved({ linger: true });
      this.board.glide(from, to);
      await landed;
    }
  }

  async #byItself(work) {
    if (this.busy) return;
    [this.busy, this.hand] = [true, null];
    try {
      await work(currentState());
    } finally {
      this.busy = false;
      this.#follow();
      this.#show();
    }
  }

  #hold(hand) {
    [this.hand, this.#carried] = [hand, []];
    setText(this.#told, t("In your hand: {piece}.", { piece: PIECES[hand.piece] }));
  }

  #squares() {
    return [...Object.keys(this.pieces), ...(this.hand?.touching && this.hand.over ? [this.hand.over] : [])];
  }

  #moved(options) {
    const done = this.#magnets.move(this.#squares(), options);
    this.#show();
    return done;
  }

  #show() {
    this.board.grid.setAttribute("aria-busy", this.busy);
    this.redraw();
    this.review();
  }

  /** Keep up with magnets that were moved from elsewhere. */
  #follow() {
    const state = currentState();
    if (state.settings.turned !== this.#turned) {
      [this.#turned, this.hand, this.pieces] = [state.settings.turned, null, rekeyed(this.pieces, opposite)];
    }
    if (this.busy || !this.#magnets.known) return;
    const squares = squaresOf(state.sim.magnets).map(asBuilt);
    const before = this.#carried;
    this.#carried = (state.sim.hands?.held ?? [])
      .filter(({ from }) => from)
      .map(({ piece, from }) => ({ piece, from: asBuilt(from) }));
    const standing = this.pieces;
    if (state.sim.hands) [this.hand, this.pieces] = [null, rekeyed(state.sim.hands.pieces, asBuilt)];
    else if (hexOf(squares) !== hexOf(this.#squares())) this.#guess(squares, state);
    this.#calm ??= setTimeout(() => this.#agree(), CALM_MS);
    this.#show();
    for (const { piece, from } of before) {
      const to = Object.keys(this.pieces).find((at) => this.pieces[at] === piece && standing[at] !== piece);
      if (to) this.board.glide(from, to);
    }
  }

  #guess(squares, state) {
    const loose = [...(this.hand ? [this.hand.piece] : []), ...this.#loose];
    [this.pieces, this.#loose] = guessPieces(this.pieces, loose, squares, state);
    this.hand = null;
  }

  /** Once every magnet is where the board expects one, the pieces are what it takes them for. That is
   * how a promoted pawn turns into its queen. */
  #agree() {
    this.#calm = null;
    const state = currentState();
    const here = occupancy(this.pieces);
    if (this.hand || this.busy || state.sim.hands || !this.#magnets.known || state.lesson?.clear.length)
      return;
    const agreed = [wanted(state), state.lesson?.standing].find(
      (pieces) => pieces && occupancy(pieces) === here,
    );
    if (!agreed) return;
    [this.pieces, this.#loose] = [{ ...agreed }, []];
    this.#show();
  }
}
