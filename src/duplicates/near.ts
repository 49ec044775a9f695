import { scramble } from "../codec/hash.ts";
import { similarity } from "../page/sketch.ts";
import type { Doc } from "../segment/docs.ts";
import { fileNameOf, folderOf, hostOf } from "../url/address.ts";
import { compareOriginality } from "../url/identity.ts";

/** The least share of shingles that two pages must have in common, by what else ties them. */
const LEAST_SIMILARITY = {
  /** One names the other as canonical, or they have the same heading and the same title or file name. */
  sameName: 0.55,
  /** The same heading, or another site: a reprint under a title of its own. */
  reprint: 0.7,
  /** Sibling pages that a generator made from one mould differ in little but their names. */
  unrelated: 0.92,
};
/** Below this many words, only pages of the same name are compared. */
const REPRINT_WORDS = 100;
const BAND_BINS = 3;
const SKETCH_BANDS = 16;
/** A page is compared with no more than this many originals from each band, so the work stays linear. */
const BUCKET_SIZE = 12;

export type Fingerprinted = Pick<
  Doc,
  "url" | "key" | "title" | "words" | "day" | "canonical" | "headline" | "sketch" | "language"
>;

function areNearDuplicates(a: Fingerprinted, b: Fingerprinted): boolean {
  const shared = similarity(a.sketch, b.sketch);
  if (shared < LEAST_SIMILARITY.sameName || a.language !== b.language) return false;
  if (a.canonical === b.key || b.canonical === a.key) return true;
  const sameHeadline = a.headline === b.headline;
  if (sameHeadline && (a.title === b.title || lastSegment(a.url) === lastSegment(b.url))) return true;
  if (Math.min(a.words, b.words) < REPRINT_WORDS) return false;
  const reprint = sameHeadline || hostOf(a.url) !== hostOf(b.url);
  return shared >= (reprint ? LEAST_SIMILARITY.reprint : LEAST_SIMILARITY.unrelated);
}

function lastSegment(url: string): string {
  return fileNameOf(url) || fileNameOf(folderOf(url).slice(0, -1));
}

/**
 * For each page, the page that is the original of its group: itself, if it is. Pages are taken most original first
 * (named as canonical, most cited, newest), and each joins the first original that it resembles.
 * Candidates come from bands of the sketch, so no page is compared with all the others.
 */
export function groupNearDuplicates(pages: readonly Fingerprinted[], ranks: ArrayLike<number>): Int32Array {
  const canonicals = new Set(pages.filter((page) => page.canonical !== page.key).map((page) => page.canonical));
  const named = pages.map((page) => Number(canonicals.has(page.key)));
  const cited = pages.map((_, n) => Math.round(Math.log2(ranks[n]) * 2));
  const order = pages.map((_, n) => n);
  order.sort(
    (a, b) =>
      named[b] - named[a] ||
      cited[b] - cited[a] ||
      pages[b].day - pages[a].day ||
      compareOriginality(pages[a].url, pages[b].url),
  );

  const originals = new Int32Array(pages.length);
  const buckets = new Buckets(pages.length);
  const comparedWith = new Int32Array(pages.length).fill(-1);
  for (const n of order) {
    const bands = bandsOf(pages[n]);
    const resembles = (other: number): boolean => {
      if (comparedWith[other] === n) return false;
      comparedWith[other] = n;
      return areNearDuplicates(pages[n], pages[other]);
    };
    originals[n] =
      bands.reduce<number | undefined>((found, band) => found ?? buckets.find(band, resembles), undefined) ?? n;
    if (originals[n] === n) for (const band of bands) buckets.add(band, n);
  }
  return originals;
}

/** The first originals in each band, as one hash table: a list for each band would take ten times the memory. */
class Buckets {
  private readonly bands: Int32Array;
  private readonly pages: Int32Array;

  constructor(pages: number) {
    const size = Math.ceil((pages + 1) * (1 + SKETCH_BANDS) * 1.5);
    this.bands = new Int32Array(size);
    this.pages = new Int32Array(size).fill(-1);
  }

  find(band: number, test: (page: number) => boolean): number | undefined {
    const { bands, pages } = this;
    for (let slot = this.firstSlot(band); pages[slot] >= 0; slot = (slot + 1) % pages.length)
      if (bands[slot] === band && test(pages[slot])) return pages[slot];
    return undefined;
  }

  add(band: number, page: number): void {
    const { bands, pages } = this;
    let slot = this.firstSlot(band);
    for (let size = 0; pages[slot] >= 0; slot = (slot + 1) % pages.length)
      if (bands[slot] === band && ++size === BUCKET_SIZE) return;
    bands[slot] = band;
    pages[slot] = page;
  }

  private firstSlot(band: number): number {
    return (scramble(band) >>> 1) % this.pages.length;
  }
}

/** Short pages leave most bins empty, so the heading serves as one more band. */
function bandsOf({ sketch, headline }: Fingerprinted): number[] {
  const bands = [-1 - headline];
  for (let bin = 0; bin < SKETCH_BANDS * BAND_BINS; bin += BAND_BINS) {
    if (sketch[bin] && sketch[bin + 1] && sketch[bin + 2])
      bands.push((bin << 24) | (sketch[bin] << 16) | (sketch[bin + 1] << 8) | sketch[bin + 2]);
  }
  return bands;
}
