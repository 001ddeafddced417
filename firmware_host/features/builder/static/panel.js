// Build and repair: the group in Settings, a running check's picture, and what must be read first.
import { api } from "/static/api.js";
import { button, chosen, confirmed, fill, h, setText } from "/static/dom.js";
import { may, on, onChange } from "/static/live.js";
import { t } from "/static/words.js";
import { drawPicture, liveSensors } from "./grid.js";

let status = {};

async function start(order) {
  if (await api("POST", "/api/builder/check", order)) scrollTo(0, 0);
}

async function choosePart(task, question) {
  const parts = [
    ["all", t("Sensors and lights")],
    ["sensors", t("Only the sensors")],
    ["leds", t("Only the lights")],
  ];
  const part = status.has_lights ? await chosen(question, parts) : "all";
  return part && { task, only: part === "all" ? null : part };
}

async function doctor() {
  const order = await choosePart("doctor", t("What should be checked?"));
  if (order) start(order);
}

async function calibrate() {
  const order = await choosePart("calibrate", t("What should be calibrated?"));
  if (!order) return;
  const ways = [
    ["on", t("Go on where it stopped")],
    ["again", t("Begin from the start")],
  ];
  const way = status.unfinished ? await chosen(t("A calibration is not finished."), ways) : "on";
  if (way) start({ ...order, restart: way === "again" });
}

async function goBack() {
  const question = t("Go back to the last config that is known to have worked?");
  if (await confirmed(question, t("Use the last good config"))) api("POST", "/api/builder/config/last-good");
}

function finding({ level, text, fix }) {
  const [kind, word] = { ok: ["good", t("In order")], note: ["", t("Note")], FAULT: ["warning", t("Fault")] }[level];
  const words = [h("p", { lang: "en" }, text), fix && h("p", { lang: "en", class: "muted" }, fix)];
  return h("div", { class: `note ${kind}` }, h("strong", {}, word), words);
}

function mountStep(page) {
  const grid = h("div", { class: "builder-grid small", "aria-hidden": true });
  const [title, progress] = [h("span"), h("progress", { class: "grow" })];
  const step = page.place("status", h("div", { class: "spread" }, title, progress), grid);
  onChange(
    (state) => state.builder_step,
    (now, state) => {
      step.hidden = !now;
      // The simulator's big board is the wood itself. A real one's would only push the prompt off a phone.
      document.body.classList.toggle("builder-checking", Boolean(now && !state.sim));
      document.body.classList.toggle("builder-step", Boolean(now));
      if (!now) return;
      const [done, all] = now.progress ?? [0, 0];
      setText(title, all ? `${now.title} ${done}/${all}` : now.title);
      Object.assign(progress, { hidden: !all, max: all || 1, value: done }).ariaLabel = now.title;
      drawPicture(grid, now.picture);
    },
  );
}

// A new builder's phone is not paired yet, and must not be sent to look at the sensors either.
export function forAnyone(page) {
  page.headline((state) => state.config_wrong && t("The board cannot start until its config is mended."));
}

export default function mount(page) {
  mountStep(page);
  const reload = () => button(t("Read the config again"), () => api("POST", "/api/builder/config/reload").then(() => scrollTo(0, 0)));
  const lastGood = () => button(t("Use the last good config"), goBack);
  const invitation = h("span", {}, t("Is this a new board? Teach it how it is wired."));
  const welcome = h("div", { class: "note spread", hidden: true }, invitation, button(t("Calibrate"), calibrate));
  const wrong = h("div", { class: "stack", hidden: true });
  const unread = h("div", { class: "stack builder-text", hidden: true });
  // On a phone the alerts are below the board, out of sight, so these stand above everything.
  const first = h("section", { id: "builder-first", class: "card stack", hidden: true, "aria-live": "polite" }, wrong, unread);
  document.querySelector("main").before(first);
  page.place("alerts", welcome);

  const lights = button(t("Test the lights"), () => start({ task: "lights" }));
  const starters = [button(t("Check the board"), doctor), button(t("Calibrate"), calibrate), lights];
  const results = h("div", { class: "stack builder-text", role: "status" });
  const back = lastGood();
  const report = h("a", { class: "button", href: "/api/builder/report", download: "" }, t("Save a bug report"));
  const about = t("A bug report holds versions, the config, the log and recent moves. Names, passwords and tokens are left out.");
  const group = page.settings(
    t("Build and repair"),
    h("details", { class: "builder-live" }, h("summary", {}, t("Live sensors")), liveSensors()),
    h("div", { class: "row" }, starters),
    results,
    h("div", { class: "row" }, report, reload(), back),
    h("p", { class: "muted" }, about),
  );

  let asked = 0;
  async function refresh() {
    const mine = ++asked;
    const answer = may.control ? await api("GET", "/api/builder") : {};
    if (!answer || mine !== asked) return;
    const { running, summary, findings = [], mistake, halted, can_go_back } = (status = answer);
    group.hidden = !may.control;
    welcome.hidden = !status.new || running || Boolean(mistake);
    [lights.hidden, back.hidden, wrong.hidden] = [!status.has_lights, !can_go_back, !mistake];
    for (const each of starters) each.disabled = running || halted;
    const explained = (mistake ?? "").split("\n").map((line) => h("p", { class: "note warning builder-text", lang: "en" }, line.trim()));
    const ways = h("div", { class: "row" }, can_go_back && lastGood(), reload(), report.cloneNode(true));
    fill(wrong, mistake && [h("h2", {}, t("The config has a mistake")), explained, ways]);
    fill(results, summary && h("h3", {}, summary), findings.map(finding));
    const faults = findings.filter(({ level }) => level === "FAULT");
    const read = button(t("I have read this"), () => api("POST", "/api/builder/read"));
    fill(unread, status.unread && [h("h2", {}, summary), faults.map(finding), h("div", { class: "row" }, read)]);
    unread.hidden = !status.unread;
    const wasHidden = first.hidden;
    first.hidden = running || (wrong.hidden && unread.hidden);
    if (wasHidden && !first.hidden) scrollTo(0, 0);
  }
  on("you", refresh);
  onChange((state) => state.builder, refresh);
}
