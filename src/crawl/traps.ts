/** Places where a site makes up URLs without end. */
import { tally } from "../codec/maps.ts";
import type { Page } from "../page/page.ts";
import { Field, Scanner, TOKEN_SIZE } from "../text/scanner.ts";
import { pathOf } from "../url/address.ts";

const MOST_SEGMENTS = 30;
const MOST_REPEATS = 3;

/** Why the URL's own shape marks it as a trap, if it does. */
export function trapShape(url: string): string | undefined {
  const segments = pathOf(url)
    .split("?", 1)[0]
    .split("/")
    .filter((segment) => segment !== "");
  if (segments.length <= MOST_REPEATS) return undefined;
  const counts = new Map<string, number>();
  for (const segment of segments) tally(counts, segment);
  const repeats = [...counts.values()].sort((a, b) => b - a);
  // One name may fairly recur; several that recur together are a loop.
  if (repeats[0] > MOST_REPEATS || repeats[1] >= MOST_REPEATS) return "A trap: its path repeats itself.";
  return segments.length > MOST_SEGMENTS ? "A trap: its path is endlessly deep." : undefined;
}

const DATED = /(?<!\d)(?:1[89]|2\d)\d\d[/_-]\d\d?(?!\d)|[?&](?:year|month|week|day|date)=|calendar/i;
/** A chain of numbered pages is suspect only this many links from a seed. */
const LONG_CHAIN = 200;
/** A family of URLs is closed after this many pages in a row without a new word. */
const BARREN_PAGES = 40;

/** The family of look-alike URLs that this one belongs to, if they could go on for ever: dates, facets or a long chain. */
export function familyOf(url: string, depth: number): string | undefined {
  const [path, query] = url.split("?", 2);
  const faceted = query !== undefined && /[&,]|%2C|\b(?:sort|order|filter|facet)/i.test(query);
  if (!faceted && depth < LONG_CHAIN && !DATED.test(pathOf(url))) return undefined;
  const own = pathOf(path);
  return `${path.slice(0, path.length - own.length)}${own.replace(/-?\d+/g, "#")}${query === undefined ? "" : "?…"}`;
}

const scanner = new Scanner();

/** Hashes of the page's words, numbers left out. */
export function vocabularyOf(page: Page): Int32Array {
  const words = new Set<number>();
  for (const { text } of page.blocks) {
    scanner.scan(text);
    const { values, length } = scanner.tokens;
    for (let at = 0; at < length; at += TOKEN_SIZE) {
      const isNumber = text.charCodeAt(values[at + Field.from]) <= 0x39;
      if (!isNumber) words.add(values[at + Field.hash]);
    }
  }
  return Int32Array.from(words);
}

/** Closes a family of URLs once its pages have long stopped bringing new words. */
export class TrapDetector {
  private readonly families = new Map<string, { words: Set<number>; barren: number }>();

  isClosed(family: string): boolean {
    return (this.families.get(family)?.barren ?? 0) >= BARREN_PAGES;
  }

  observe(family: string, vocabulary: Int32Array): void {
    if (this.isClosed(family)) return;
    const seen = this.families.get(family) ?? { words: new Set<number>(), barren: 0 };
    const known = seen.words.size;
    for (const word of vocabulary) seen.words.add(word);
    seen.barren = seen.words.size > known ? 0 : seen.barren + 1;
    this.families.set(family, seen);
  }
}
