/** The likeliest word of the index for one that it lacks. */
import { gather } from "../codec/awaitable.ts";
import { countOnes } from "../codec/bits.ts";
import { tally } from "../codec/maps.ts";
import { fold } from "../text/forms.ts";
import { parseTerm } from "../text/terms.ts";
import type { Collection } from "./collection.ts";
import { areNeighbours } from "./keyboard.ts";
import { formsOf } from "./lookup.ts";

/** What each kind of slip costs, against 1 for any other wrong, missing or extra letter. */
const COST = {
  doubled: 0.45,
  swapped: 0.65,
  vowel: 0.75,
  alike: 0.8,
  missing: 0.85,
  neighbour: 0.95,
  /** A word that only a page or two have may be a slip itself. */
  unattested: 0.15,
};
/** The cost that being e times as common makes up for. */
const COMMONNESS = 0.08;
const SHORTEST = 3;
const VOWELS = "aeiouyаеиоуыэюяіїє";
const ALIKE = ["cs", "ck", "sz", "dt", "mn", "bp", "fv", "gj", "зс", "дт", "бп", "вф", "гк", "жш", "шщ", "ьъ"];

function substitution(a: string, b: string): number {
  if (VOWELS.includes(a) && VOWELS.includes(b)) return COST.vowel;
  if (ALIKE.includes(a + b) || ALIKE.includes(b + a)) return COST.alike;
  return areNeighbours(a, b) ? COST.neighbour : 1;
}

/** A weighted Damerau–Levenshtein distance; Infinity once it must exceed `most`. */
export function slipCost(typed: string, word: string, most: number): number {
  const extra = (text: string, at: number, plain: number): number => {
    if (text[at] === text[at - 1]) return COST.doubled;
    return VOWELS.includes(text[at]) ? plain * 0.9 : plain;
  };
  let before: number[] = [];
  let last = Array.from({ length: word.length + 1 }, (_, j) => j);
  for (let i = 0; i < typed.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < word.length; j++) {
      const replaced = last[j] + (typed[i] === word[j] ? 0 : substitution(typed[i], word[j]));
      const swapped =
        i > 0 && j > 0 && typed[i] === word[j - 1] && typed[i - 1] === word[j]
          ? before[j - 1] + COST.swapped
          : most + 1;
      row.push(Math.min(replaced, swapped, last[j + 1] + extra(typed, i, 1), row[j] + extra(word, j, COST.missing)));
    }
    if (Math.min(...row, ...last) > most) return Number.POSITIVE_INFINITY;
    [before, last] = [last, row];
  }
  return last[word.length];
}

function lettersOf(text: string): number {
  let letters = 0;
  for (let at = 0; at < text.length; at++) letters |= 1 << (text.charCodeAt(at) & 31);
  return letters;
}

/**
 * Candidates, likeliest first. Most slips spare the first letter, so only the words that share it are read,
 * and a few others are looked up by name.
 */
export async function spellings(collection: Collection, form: string): Promise<{ word: string; count: number }[]> {
  const typed = fold(form);
  if (typed.length < SHORTEST || !/^[\p{L}_']+$/u.test(typed)) return [];
  const most = typed.length < 5 ? 1 : typed.length < 8 ? 1.8 : 2.4;
  const letters = lettersOf(typed);
  const counts = new Map<string, number>();
  const consider = (key: string, count: number): void => {
    // A key is its form and two characters, unless it spells the form out after the stem.
    if (count === 0 || (Math.abs(key.length - 2 - typed.length) > 2 && !key.includes("="))) return;
    const { form: word, part } = parseTerm(key);
    if (
      !part &&
      word.includes("_") === typed.includes("_") &&
      Math.abs(word.length - typed.length) <= 2 &&
      countOnes(lettersOf(word) ^ letters) <= 4
    )
      tally(counts, word, count);
  };
  const alphabet = /[a-z]/.test(typed) ? "abcdefghijklmnopqrstuvwxyz" : "абвгдежзиіклмнопрстуфхцчшщэюя";
  const rest = typed.slice(1);
  const otherStarts = [
    rest,
    rest[0] + typed[0] + rest.slice(1),
    ...Array.from(alphabet).flatMap((letter) => [letter + rest, letter + typed]),
  ];
  await gather(collection.shards, ({ dictionary }) =>
    dictionary.each(typed[0], ({ key, count }) => consider(key, count)),
  );
  const rank = (): [string, number][] =>
    Array.from(counts, ([word, count]): [string, number, number] => [word, slipCost(typed, fold(word), most), count])
      .filter(([, cost]) => cost > 0 && cost <= most)
      .map(([word, cost, count]): [string, number] => [
        word,
        cost - COMMONNESS * Math.log(count) + (count <= 2 ? COST.unattested : 0),
      ])
      .sort((a, b) => a[1] - b[1] || (a[0] < b[0] ? -1 : 1));
  let ranked = rank();
  if (!(ranked[0]?.[1] < COST.missing)) {
    const others = await Promise.all(
      otherStarts
        .filter((word) => word[0] !== typed[0])
        .map(async (word) => (await formsOf(collection, word)).filter((variant) => variant.form === word)),
    );
    for (const { key, count } of others.flat()) consider(key, count);
    ranked = rank();
  }
  return ranked.map(([word]) => ({ word, count: counts.get(word) ?? 0 }));
}
