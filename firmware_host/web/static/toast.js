// A passing message. It is a popover so that it shows above an open dialog.
import { h } from "./dom.js";

const toast = h("div", { class: "toast", role: "alert", popover: "manual", hidden: true });
let timer;
addEventListener("pointerdown", hide);

function hide() {
  toast.hidden = true;
  if (toast.isConnected) toast.hidePopover?.();
}

export function tell(text) {
  hide();
  (document.querySelector("dialog[open]") ?? document.body).append(toast);
  toast.textContent = text;
  toast.hidden = false;
  toast.showPopover?.();
  clearTimeout(timer);
  timer = setTimeout(hide, 4000 + 50 * text.length);
}
