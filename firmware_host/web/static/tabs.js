// The tabs. The open one is the address's fragment, so that it survives a reload.
import { fill, h, icon } from "./dom.js";
import { roving } from "./roving.js";

const tabs = new Map();

export function showTab(name) {
  if (!tabs.has(name) || !tabs.get(name).panel.hidden) return;
  for (const [each, { tab, panel }] of tabs) {
    tab.setAttribute("aria-selected", each === name);
    tab.tabIndex = each === name ? 0 : -1;
    panel.hidden = each !== name;
  }
  history.replaceState(null, "", name === "play" ? location.pathname : `#${name}`);
  tabs.get(name).shown?.();
}

export function addTab(name, title, shown) {
  const open = () => showTab(name);
  const ids = { id: `tab-${name}`, "aria-controls": `panel-${name}` };
  const tab = h("button", { role: "tab", ...ids, onclick: open, onfocus: open }, icon(name), title);
  const panel = h("section", {
    role: "tabpanel",
    id: `panel-${name}`,
    "aria-labelledby": tab.id,
    class: "stack",
  });
  panel.hidden = true;
  tabs.set(name, { tab, panel, shown });
  return panel;
}

export function mountTabs(root) {
  const all = [...tabs.values()];
  const list = h(
    "div",
    { role: "tablist" },
    all.map(({ tab }) => tab),
  );
  fill(
    root,
    list,
    all.map(({ panel }) => panel),
  );
  roving(list, () => [...list.children], all.length);
  const named = () => location.hash.slice(1);
  showTab(tabs.has(named()) ? named() : "play");
  addEventListener("hashchange", () => showTab(named()));
}
