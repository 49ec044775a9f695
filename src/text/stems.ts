import { fold } from "./forms.ts";
import { regularOf } from "./irregular.ts";
import { stemUkrainian } from "./ukrainian.ts";

/** The languages with a stemmer. A term's key holds an index into this list, so it only ever grows at its end. */
export const STEMMED_LANGUAGES: readonly string[] = [
  "",
  ..."en ru uk ar hy eu ca cs da nl eo et fi fr de el hi hu id ga it lt ne no fa pl pt ro sr st es sv ta tr yi".split(
    " ",
  ),
];

/** For each script, the languages that use it. The first one is assumed on a page of any other language. */
const SCRIPTS: [RegExp, string[]][] = [
  [/^[\p{sc=Latin}']+$/u, "en eu ca cs da nl eo et fi fr de hu id ga it lt no pl pt ro sr st es sv tr".split(" ")],
  [/^[\p{sc=Cyrillic}']+$/u, ["ru", "uk", "sr"]],
  [/^\p{sc=Greek}+$/u, ["el"]],
  [/^\p{scx=Arabic}+$/u, ["ar", "fa"]],
  [/^\p{sc=Armenian}+$/u, ["hy"]],
  [/^\p{scx=Devanagari}+$/u, ["hi", "ne"]],
  [/^\p{sc=Tamil}+$/u, ["ta"]],
  [/^\p{sc=Hebrew}+$/u, ["", "yi"]],
];

/** Most of an index's terms have one of these, and so need not be tried against each script. */
const UNSTEMMED = /[\d_.:\u4e00-\u9fff-]/;
const NO_LANGUAGE = [""];

type Snowball = typeof import("multilingual-stemmer");
let snowball: Snowball;

export async function loadStemmers(): Promise<void> {
  snowball = await import("multilingual-stemmer");
}

/** The languages whose stemmer can take this form; `[""]` for numbers, identifiers and unspaced scripts. */
export function languagesFor(form: string): readonly string[] {
  if (UNSTEMMED.test(form)) return NO_LANGUAGE;
  return SCRIPTS.find(([script]) => script.test(form))?.[1] ?? NO_LANGUAGE;
}

/** The language whose stemmer files `form` on a page of the given language. */
export function stemmerFor(form: string, pageLanguage: string): string {
  const languages = languagesFor(form);
  if (languages[0] === "ru" && /[іїєґ']/.test(form)) return "uk";
  if (languages[0] === "ru" && /[ыэёъ]/.test(form)) return "ru";
  return languages.includes(pageLanguage) ? pageLanguage : languages[0];
}

export function stemOf(form: string, language: string): string {
  if (language === "") return fold(form);
  const regular = regularOf(language === "en" || language === "ru" ? fold(form) : form, language);
  if (language === "uk") return stemUkrainian(regular);
  const stem = snowball.stem(language as Parameters<Snowball["stem"]>[0], regular);
  if (language === "en") return stem + derivation(regular, stem);
  return fold(language === "ru" ? evenRussian(stem) : stem) || fold(form);
}

/** Snowball joins "iterable", "iterator", "iterative" and "iterate", which in technical text are different things. */
function derivation(word: string, stem: string): string {
  const suffix = /(?:ab|ib)(?=les?$|ilit(?:y|ies)$|ly$)|iv(?=es?$|ity$|ely$)|(?<=at)or(?=s?(?:'s)?$)/.exec(word);
  return suffix && suffix.index >= stem.length ? word.slice(stem.length, suffix.index + 2) : "";
}

/**
 * Snowball cuts some forms of a Russian word shorter than others (систем → сист, but системы → систем),
 * and leaves the vowel that comes and goes (список, списка). Both sides are brought to the shorter stem.
 */
function evenRussian(stem: string): string {
  if (stem.length < 5) return stem;
  return stem
    .replace(/(?<=[^аеиоуыэюя])(?:[ое](?=к$)|е(?=ц$))|ь(?=[кц]$)/, "")
    .replace(/(?<=.{4})(?:ем|ом|ам|[аеиоуыя])$/, "");
}
