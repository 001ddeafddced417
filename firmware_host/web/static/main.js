// Puts the page together once the first state has come.
import { h } from "./dom.js";
import { usePalette } from "./glow.js";
import { connect, onState } from "./live.js";
import * as games from "./panels/games.js";
import * as lessons from "./panels/lessons.js";
import * as lichess from "./panels/lichess.js";
import * as voice from "./panels/voice.js";
import { mountAlerts } from "./parts/alerts.js";
import { mountMasthead } from "./parts/masthead.js";
import { mountPlay } from "./parts/play.js";
import { mountSettings } from "./parts/settings.js";
import { mountStatus } from "./parts/status.js";
import { mountTable } from "./parts/table.js";
import { addTab, mountTabs } from "./tabs.js";
import { language, t } from "./words.js";

const panels = { lessons, games, lichess, voice };
const part = (id) => document.getElementById(id);

document.documentElement.lang = language;
onState((state) => usePalette(state.settings.colours));
const tools = h("div");
mountMasthead(part("masthead"), tools);
connect();
await new Promise(onState);

const slot = mountStatus(part("status"), Object.values(panels));
const options = h("section", { class: "stack group slot" });
mountTable(part("table"), { tools, beside: slot(), options });
mountAlerts(part("alerts"));
mountPlay(addTab("play", t("Play")));
const moreSettings = h("div", { class: "stack" });
for (const [name, panel] of Object.entries(panels)) {
  const root = panel.title ? addTab(name, panel.title, panel.shown) : moreSettings.appendChild(h("div"));
  panel.mount(root, slot());
}
mountSettings(addTab("settings", t("Settings")), options, moreSettings);
mountTabs(part("tabs"));
document.body.dataset.ready = "";
