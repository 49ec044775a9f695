import { francAll } from "franc-min";
import { getOrMake } from "../codec/maps.ts";
import { STEMMED_LANGUAGES } from "./stems.ts";

const ENGLISH = /\b(?:the|of|and|that|with|this|from|for|are|be|by|if|not|which|you)\b/gi;
/** English prose has one of these words in about every 30 characters; other languages have next to none. */
const CHARACTERS_PER_ENGLISH_WORD = 90;
/** On less text the detector is no better than the page's own claim. */
const ENOUGH_TEXT = 60;
/** How far the detector must put another language ahead of the expected one. */
const CLEAR_LEAD = 0.06;

function count(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}

/** The two-letter code of a language tag such as `zh-CN` or `ukr`, or "". */
export function languageCode(tag: string): string {
  const primary = /^[a-z]{2,3}(?![a-z])/i.exec(tag.trim())?.[0];
  const code = primary ? (Intl.getCanonicalLocales(primary)[0]?.split("-")[0] ?? "") : "";
  return code === "nb" || code === "nn" ? "no" : code;
}

/**
 * The language of a sample of prose. The script and a few telling letters settle most pages;
 * the trigram detector, which costs more than parsing the page, sees only the rest.
 */
export function detectLanguage(sample: string, declared: string): string {
  if (/[\u0370-\u1dff\u3040-\ud7ff]/.test(sample)) {
    const latin = count(sample, /[a-z]/gi);
    const han = count(sample, /\p{sc=Han}/gu);
    const kana = count(sample, /[\u3040-\u30ff]/g);
    const hangul = count(sample, /\p{sc=Hangul}/gu);
    // One of these characters says about as much as four Latin letters, and technical pages mix in much Latin.
    const other = count(sample, /[\u0370-\u1dff]/g);
    if ((han + kana + hangul) * 10 > latin + other * 3) {
      if (hangul > han + kana) return "ko";
      return kana * 8 > han ? "ja" : "zh";
    }
    if (other * 3 > latin) return nonLatin(sample.replace(/[a-z]+/gi, ""), declared);
  }
  // Reference pages are mostly names, so in plain ASCII a few of the words are enough.
  const allowance = CHARACTERS_PER_ENGLISH_WORD * (/[\u00c0-\u024f]/.test(sample) ? 1 : 3);
  if (count(sample, ENGLISH) * allowance > sample.length) return "en";
  return detect(sample, /^(?:|ru|uk|zh|ja|ko)$/.test(declared) ? "en" : declared);
}

function nonLatin(sample: string, declared: string): string {
  const ukrainian = count(sample, /[іїєґ]/gi);
  const russian = count(sample, /[ыэё]/gi);
  if (!/[ўјљњћђәғқңө]/i.test(sample) && ukrainian !== russian) return ukrainian > russian ? "uk" : "ru";
  const cyrillic = /\p{sc=Cyrillic}/u.test(sample);
  return detect(sample, cyrillic && !/^(?:uk|bg|sr|be|kk|mk)$/.test(declared) ? "ru" : declared);
}

function detect(sample: string, expected: string): string {
  // Lists of names and signatures are in no language, and the detector would pick one at random.
  const prose = sample.match(/(?<![\p{L}\d_.(])\p{L}[\p{Ll}\p{Lo}\p{M}]*(?![\p{L}\d_(]|\.\p{L})/gu)?.join(" ") ?? "";
  if (prose.length < ENOUGH_TEXT) return expected;
  if (expected === "en" && count(prose, /(?<!\S)\p{Ll}{2,3}(?!\S)|[^ -~]/gu) * 40 < prose.length) return expected;
  const ranked = francAll(prose.slice(0, 600));
  const expectedScore = ranked.find(([code]) => cachedCode(code) === expected)?.[1];
  // The detector lacks the smaller languages, so a page that claims one is believed.
  if (expectedScore === undefined && ranked.length > 1 && STEMMED_LANGUAGES.includes(expected) && expected !== "") {
    return expected;
  }
  const best = cachedCode(ranked[0][0]);
  return best.length !== 2 || (expectedScore ?? 0) > 1 - CLEAR_LEAD ? expected : best;
}

const codes = new Map<string, string>();

function cachedCode(tag: string): string {
  return getOrMake(codes, tag, languageCode);
}
