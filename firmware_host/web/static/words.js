// The page's sentences, from the same gettext catalogues as the board's.

const OWN = "boardlight-language";

/** A device that only watches cannot change the board's language, so it may keep one of its own. */
export let ownLanguage = sessionStorage.getItem(OWN);

export function setOwnLanguage(code) {
  ownLanguage = code;
  if (code) sessionStorage.setItem(OWN, code);
  else sessionStorage.removeItem(OWN);
}

export let language, languages;
let forms, sentences;

export async function loadWords() {
  const catalogue = await (await fetch(`/api/words?lang=${encodeURIComponent(ownLanguage ?? "")}`)).json();
  ({ language, languages, forms } = catalogue);
  sentences = new Map(Object.entries(catalogue.sentences));
}

function filled(sentence, values) {
  return sentence.replace(/\{(\w+)\}/g, (blank, name) => values[name] ?? blank);
}

export function t(text, values = {}) {
  return filled(sentences.get(text)?.[0] ?? text, values);
}

/** `forms` gives the plural form of 0 to 199; larger numbers follow their last two digits. */
export function tn(singular, plural, n, values = {}) {
  const form = forms[n < 200 ? n : 100 + (n % 100)];
  return filled(sentences.get(singular)?.[form] ?? (n === 1 ? singular : plural), { n, ...values });
}
