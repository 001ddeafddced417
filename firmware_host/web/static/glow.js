// How a light looks on the screen.

const GAMMA = 2.2;
const FAINTEST = 0.25; // pale wood on a screen would swallow a dim LED that the eye sees well
let palettes, palette;

export async function loadPalettes() {
  palettes = await (await fetch("/api/palettes")).json();
  palette = palettes.standard;
}

export const usePalette = (name) => (palette = palettes[name]);
export const colourOfRole = (role) => palette[role];

/** An LED's duty cycles are linear light. On the screen they become a full hue and a strength. */
export function glow(element, colour) {
  if ((element.dataset.led ?? "") === (colour ?? "")) return;
  const duties = colour ? colour.match(/\w\w/g).map((pair) => parseInt(pair, 16) / 255) : [0];
  const peak = Math.max(...duties);
  element.dataset.led = colour ?? "";
  element.style.setProperty(
    "--strength",
    peak && (FAINTEST + (1 - FAINTEST) * peak ** (1 / GAMMA)).toFixed(2),
  );
  if (!peak) return; // it fades out in the hue that it had
  element.style.setProperty(
    "--hue",
    duties.map((duty) => Math.round(255 * (duty / peak) ** (1 / GAMMA))).join(" "),
  );
}
