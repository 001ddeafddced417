// Offers puzzles in the Practice tab, with the player's rating, and takes lichess's file.
import { api } from "/static/api.js";
import { button, dialog, field, fill, h, setText } from "/static/dom.js";
import { onChange } from "/static/live.js";
import { starters } from "/static/starters.js";
import { t } from "/static/words.js";

export default function mount(page) {
  const [standing, progress] = [h("p", { class: "muted" }), h("p", { class: "note" })];
  const report = h("div", { class: "stack", role: "status" });
  const begin = async () => (await api("PUT", "/api/puzzle")) && scrollTo({ top: 0 });
  const importer = button(t("Import lichess's puzzles"), () => askForFile(report));
  const start = starters("puzzle", button(t("Solve a puzzle"), begin, { class: "primary" }));
  page.practice(t("Puzzles"), standing, start, importer, progress, report);
  onChange(
    (state) => state.puzzles,
    ({ rating, solved, repeats, importing } = {}) => {
      setText(standing, t("Your rating: {rating}. Solved: {solved}. To come again: {repeats}.", { rating, solved, repeats }));
      progress.hidden = !(importer.disabled = Number.isInteger(importing));
      setText(progress, t("Importing. New puzzles so far: {count}.", { count: importing }));
    },
  );
}

function askForFile(report) {
  const number = (name, value, min, max) => h("input", { type: "number", name, value, min, max });
  const picker = h("input", { type: "file", required: true });
  const form = h(
    "form",
    { class: "stack", onsubmit: send },
    field(t("lichess's file of puzzles, packed or unpacked"), picker),
    h(
      "div",
      { class: "pair" },
      field(t("Lowest rating"), number("min_rating", "", 0, 9999)),
      field(t("Highest rating"), number("max_rating", "", 0, 9999)),
    ),
    field(t("Most pieces"), number("max_pieces", 12, 2, 32), t("Fewer pieces are quicker to set up.")),
    field(t("Themes"), h("input", { name: "themes", maxlength: 200, placeholder: "fork, mateIn2" })),
    h("button", { class: "primary" }, t("Import them")),
  );
  const box = dialog(t("Import lichess's puzzles"), form);

  async function send(event) {
    event.preventDefault();
    const [file] = picker.files;
    const query = new URLSearchParams([...new FormData(form), ["name", file.name]]);
    box.close();
    fill(report);
    const outcome = await api("POST", `/api/puzzles?${query}`, file);
    const lines = outcome ? [outcome.summary, ...outcome.remarks].map((line) => h("p", {}, line)) : [];
    fill(report, outcome && h("div", { class: `note stack ${outcome.refused ? "warning" : "good"}` }, lines));
    report.scrollIntoView({ block: "nearest" });
  }
}
