// Puts the page together once the first state has come.
import { h } from "./dom.js";
import { usePalette } from "./glow.js";
import { connect, onState } from "./live.js";
import { mountAlerts } from "./parts/alerts.js";
import { mountMasthead } from "./parts/masthead.js";
import { mountPlay } from "./parts/play.js";
import { mountSettings } from "./parts/settings.js";
import { mountStatus } from "./parts/status.js";
import { mountTable } from "./parts/table.js";
import { addTab, mountTabs } from "./tabs.js";
import { language, t } from "./words.js";

const loaded = await Promise.all(
  ["lessons", "games", "lichess", "voice"].map((name) =>
    import(`./panels/${name}.js`).then((panel) => [[name, panel]], (error) => (console.error(error), [])),
  ),
);
const panels = loaded.flat();
const part = (id) => document.getElementById(id);

document.documentElement.lang = language;
onState((state) => usePalette(state.settings.colours));
mountMasthead(part("masthead"));
connect();
await new Promise(onState);

const slot = mountStatus(part("status"));
mountTable(part("table"), slot());
mountAlerts(part("alerts"));
mountPlay(addTab("play", t("Play")));
const moreSettings = h("div", { class: "stack" });
for (const [name, panel] of panels) {
  const root = panel.title ? addTab(name, panel.title, panel.shown) : moreSettings.appendChild(h("div"));
  panel.mount(root, slot());
}
mountSettings(addTab("settings", t("Settings")), moreSettings);
mountTabs(part("tabs"));
document.body.dataset.ready = "";
