// The big board, with a player on either side.
import { Board } from "../board.js";
import { button, fill, h, icon } from "../dom.js";
import { currentState, onChange, onState } from "../live.js";
import { opposite, placement, squaresOf } from "../position.js";
import { roving } from "../roving.js";
import { Simulator } from "../sim/simulator.js";
import { t } from "../words.js";
import { playerStrip } from "./players.js";

/** What the sensors say, with the game's or the lesson's knowledge of which piece is which. */
function sensed(state) {
  const known = state.lesson?.standing ?? placement(state.wood_fen);
  if (state.phase === "over") return { pieces: known };
  const faulty = Object.keys(state.faults);
  const squares = [
    ...squaresOf(state.occupied).filter((at) => !faulty.includes(at)),
    ...faulty.filter((at) => known[at]),
  ];
  const lifted = Object.keys(state.lights).filter((at) => state.lights[at] === "lifted" && known[at]);
  return {
    pieces: Object.fromEntries(squares.map((square) => [square, known[square] ?? "?"])),
    raised: Object.fromEntries(lifted.map((square) => [square, known[square]])),
  };
}

function ghosts(state, pieces) {
  const wanted = state.lesson?.wanted ?? placement(state.wood_fen);
  const belongs = (square) => !state.sim || state.phase === "setup" || state.lights[square] === "missing";
  return Object.fromEntries(Object.entries(wanted).filter(([square]) => !pieces[square] && belongs(square)));
}

/** The colours that the strip was sent, which are by the board as it was built. */
function leds({ leds: strip, settings: { turned } }) {
  if (!strip) return {};
  const lit = Object.entries(strip.colours);
  if (strip.layout !== "corners") {
    return { colours: Object.fromEntries(lit.map(([at, colour]) => [turned ? opposite(at) : at, colour])) };
  }
  const along = (n) => (turned ? 8 - n : n);
  const corner = ([at, colour]) => ({ x: along("abcdefghi".indexOf(at[0])), y: along(at[1] - 1), colour });
  return { colours: {}, corners: lit.map(corner) };
}

/** A lone player sees the board from their own side. */
function blackIsNear({ white, black, settings, lesson }) {
  const alone = (white.kind === "human") !== (black.kind === "human");
  return alone && !lesson ? black.kind === "human" : settings.turned;
}

/** `tools`, `beside` and `options` are places in the masthead, the status card and the settings. */
export function mountTable(root, { tools, beside, options }) {
  const board = new Board();
  const simulator = currentState().sim ? new Simulator(board, draw) : null;
  const strips = { white: playerStrip("white"), black: playerStrip("black") };
  const [far, near] = [h("div"), h("div")];
  let flipped = false;

  function draw(state = currentState()) {
    const scene = simulator?.scene() ?? sensed(state);
    if (board.flipped !== flipped) {
      fill(far, flipped ? strips.white : strips.black);
      fill(near, flipped ? strips.black : strips.white);
    }
    const { lights, faults } = state;
    board.draw({ ...scene, ...leds(state), ghosts: ghosts(state, scene.pieces), lights, faults, flipped });
  }

  function flip() {
    flipped = !flipped;
    draw();
  }

  const label = t("See the board from the other side");
  const flipper = button(icon("flip"), flip, { class: "quiet round", "aria-label": label, title: label });
  root.classList.toggle("simulated", Boolean(simulator));
  fill(root, far, board.element, simulator?.tray, near);
  tools.append(flipper);
  onChange(blackIsNear, (black) => (flipped = black));
  simulator?.start(beside, options);
  onState(draw);
  roving(
    board.grid,
    () => [...board.grid.querySelectorAll(".square")],
    8,
    board.cells[flipped ? "e7" : "e2"],
  );
}
