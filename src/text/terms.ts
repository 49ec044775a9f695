/**
 * A term is one form of a word, filed under its stem so that all the forms lie together in a dictionary.
 *
 *   key = stem, NUL, tag, rest
 *   tag   one character: 0x30 + 2 × the index in STEMMED_LANGUAGES, plus 1 for a part of an identifier
 *   rest  what follows the stem in the form, or "=" and the whole form if it does not start with the stem
 */
import { UNSPACED_SCRIPTS } from "./scanner.ts";
import { STEMMED_LANGUAGES, stemmerFor, stemOf } from "./stems.ts";

export interface Term {
  stem: string;
  form: string;
  /** The stemmer's language, or "" for a form that is its own stem. */
  language: string;
  /** The form was met as a part of an identifier, not as a word. */
  part: boolean;
}

const FIRST_TAG = 0x30;
const CHAIN = /^[^\0.:-]*[.:-]/;
const PAIR = new RegExp(`^(?:(?!\\p{M})${UNSPACED_SCRIPTS.source}){2}\0`, "u");

export function termKey(form: string, pageLanguage: string, part: boolean): string {
  const language = stemmerFor(form, pageLanguage);
  const stem = stemOf(form, language);
  const tag = String.fromCharCode(FIRST_TAG + 2 * STEMMED_LANGUAGES.indexOf(language) + Number(part));
  return `${stem}\0${tag}${form.startsWith(stem) ? form.slice(stem.length) : `=${form}`}`;
}

export function tagOf(key: string): number {
  return key.charCodeAt(key.indexOf("\0") + 1) - FIRST_TAG;
}

export function isPartKey(key: string): boolean {
  return (tagOf(key) & 1) === 1;
}

export function isChainKey(key: string): boolean {
  return CHAIN.test(key);
}

/** Chains and pairs only say which pages have them. Phrases and closeness go by the words that they are made of. */
export function hasPositions(key: string): boolean {
  return !isChainKey(key) && !(key.charCodeAt(0) >= 0xe00 && PAIR.test(key));
}

export function parseTerm(key: string): Term {
  const end = key.indexOf("\0");
  const stem = key.slice(0, end);
  const tag = tagOf(key);
  const form = key[end + 2] === "=" ? key.slice(end + 3) : stem + key.slice(end + 2);
  return { stem, form, language: STEMMED_LANGUAGES[tag >> 1] ?? "", part: (tag & 1) === 1 };
}
