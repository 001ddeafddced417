// Follows the board over a WebSocket, and reconnects by itself.
import { language } from "./words.js";

const SILENCE_MS = 25000; // the board sends something every 10 s
const latest = {};
const listeners = { t: [], state: [], you: [], online: [] };

/** What this device may do. */
export const may = { control: false };

function call(listener, value) {
  try {
    listener(value);
  } catch (error) {
    reportError(error); // one broken panel must not freeze the others
  }
}

function publish(kind, value) {
  latest[kind] = value;
  for (const listener of listeners[kind] ?? []) call(listener, value);
}

/** Call `listener` with the newest message of this kind, and with each later one. */
export function on(kind, listener) {
  listeners[kind].push(listener);
  if (kind in latest) call(listener, latest[kind]);
}

export const onState = (listener) => on("state", listener);
export const currentState = () => latest.state;

export function onChange(pick, listener) {
  let before = null;
  onState((state) => {
    const value = pick(state);
    const text = JSON.stringify(value);
    if (text === before) return;
    before = text;
    listener(value, state);
  });
}

let socket, timer;
let failures = 0;

function reconnectIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(connect, milliseconds);
}

/** Also called after pairing: a socket keeps the rights that it was opened with. */
export function connect() {
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/api/live?lang=${language}`);
  reconnectIn(SILENCE_MS);
  socket.onmessage = ({ data }) => {
    failures = 0;
    reconnectIn(SILENCE_MS);
    if (!latest.online) publish("online", true);
    for (const [kind, value] of Object.entries(JSON.parse(data))) publish(kind, value);
  };
  socket.onclose = () => {
    publish("online", false);
    reconnectIn(Math.min(250 * 2 ** failures++, 4000));
  };
}

on("you", (you) => (may.control = you.control));
// A phone that wakes may hold a socket that died while it slept.
document.addEventListener("visibilitychange", () => document.hidden || !socket || connect());
