// The sentences and colours come first, so that every other module may use them as it loads.
import { loadPalettes } from "./glow.js";
import { loadWords } from "./words.js";

Promise.all([loadWords(), loadPalettes()]).then(
  () => import("./main.js"),
  () => setTimeout(() => location.reload(), 2000),
);
