// The group in the settings that says what the board has learnt, with the button that has it forget.
import { api } from "/static/api.js";
import { button, confirmed, h } from "/static/dom.js";
import { onState } from "/static/live.js";
import { t } from "/static/words.js";

const percent = (share) => Math.round(100 * share);

function summary(learnt) {
  if (!learnt.moves) return t("The board learns from your games how its sensors see your hands. It has learnt nothing yet.");
  return t("Moves learnt from: {moves}. The board expects {hidden}% of captures to go unseen, and {off}% of pieces to stand off-centre.", {
    moves: learnt.moves,
    hidden: percent(learnt.hidden_share),
    off: percent(learnt.off_centre_share),
  });
}

export default function mount(page) {
  const text = h("p", { class: "muted" });
  const forget = button(t("Forget what was learnt"), async () => {
    if (await confirmed(t("Forget what the board has learnt? Do so after changing its magnets or sensors."), t("Forget"))) {
      api("DELETE", "/api/learning");
    }
  });
  page.settings(t("Reading moves"), text, forget);
  onState(({ learnt = {} }) => {
    text.textContent = summary(learnt);
    forget.disabled = !learnt.moves;
  });
}
