/** BM25F over the matching pages, with block-max pruning. */
import { countOnes } from "../codec/bits.ts";
import { countOf, firstPage, type PageSet } from "./pages.ts";
import type { Model, QueryTerm } from "./terms.ts";

export interface Scored {
  page: number;
  score: number;
}

/** What a page scores when the query is filters alone, so that the citation index still orders them. */
const FILTER_SCORE = 1;
/** The first pass scores this many pages for each one that is wanted. */
const FIRST_PASS = 8;

/**
 * A block's bound is the weight of the terms that its matching pages have, times its highest prior. Both come from the
 * collection's present statistics, so the bound holds however the pages are cut into segments. The blocks with the
 * highest bounds are scored first, and of the others only those that could beat what they gave.
 */
export class Retriever {
  scoredPages = 0;
  private readonly model: Model;
  private readonly terms: readonly QueryTerm[];
  private readonly base: number;

  constructor(model: Model, terms: readonly QueryTerm[]) {
    this.model = model;
    this.terms = terms.filter((term) => term.count > 0);
    this.base = terms.length === 0 ? FILTER_SCORE : 0;
  }

  /** The `count` best of `pages`, best first, and any that tie with the last. */
  best(pages: PageSet, count: number): Scored[] {
    if (countOf(pages) <= count * FIRST_PASS * 2) return this.score(pages, count, []);
    const bounds = this.boundsOf(pages);
    const least = leastBound(bounds, pages, count * FIRST_PASS);
    const found = this.score(blocksWithin(pages, bounds, least, Number.POSITIVE_INFINITY), count, []);
    const threshold = found[count - 1].score;
    return threshold < least ? this.score(blocksWithin(pages, bounds, threshold, least), count, found) : found;
  }

  /** Every one of `pages`, best first. */
  all(pages: PageSet): Scored[] {
    return this.score(pages, Number.POSITIVE_INFINITY, []);
  }

  private boundsOf(pages: PageSet): Float64Array {
    const bounds = new Float64Array(pages.length).fill(this.base);
    for (const { pages: own, weight } of this.terms)
      for (let block = 0; block < pages.length; block++) if ((own[block] & pages[block]) !== 0) bounds[block] += weight;
    for (let block = 0; block < pages.length; block++) bounds[block] *= this.model.blockPriors[block];
    return bounds;
  }

  /** The leading `count` among `pages` and those that were found before. */
  private score(pages: PageSet, count: number, before: Scored[]): Scored[] {
    const { sums, priors } = this.model;
    for (const term of this.terms) this.model.addScores(term, pages);
    let found = before;
    let threshold = found.at(-1)?.score ?? -1;
    let room = count * 2;
    for (let block = 0; block < pages.length; block++) {
      for (let bits = pages[block]; bits !== 0; bits &= bits - 1) {
        const page = firstPage(block, bits);
        const score = (this.base + sums[page]) * priors[page];
        sums[page] = 0;
        this.scoredPages++;
        if (score < threshold || found.push({ page, score }) < room) continue;
        found = leading(found, count);
        threshold = found[count - 1].score;
        // Raising the threshold sorts all that was found, so a flood of ties must do it ever less often.
        room = found.length * 2;
      }
    }
    return leading(found, count);
  }
}

/** A bound that blocks with at least `wanted` of the pages reach, found by halving. */
function leastBound(bounds: Float64Array, pages: PageSet, wanted: number): number {
  let low = 0;
  let high = 0;
  for (let block = 0; block < bounds.length; block++) high = Math.max(high, bounds[block]);
  for (let round = 0; round < 6; round++) {
    const middle = (low + high) / 2;
    let count = 0;
    for (let block = 0; block < bounds.length && count < wanted; block++)
      if (bounds[block] >= middle) count += countOnes(pages[block]);
    if (count < wanted) high = middle;
    else low = middle;
  }
  return low;
}

function blocksWithin(pages: PageSet, bounds: Float64Array, least: number, below: number): PageSet {
  const within = new Int32Array(pages.length);
  for (let block = 0; block < pages.length; block++)
    if (bounds[block] >= least && bounds[block] < below) within[block] = pages[block];
  return within;
}

export function byScore(a: Scored, b: Scored): number {
  return b.score - a.score;
}

function leading(found: Scored[], count: number): Scored[] {
  found.sort(byScore);
  let end = Math.min(count, found.length);
  while (end < found.length && found[end].score === found[end - 1].score) end++;
  return found.slice(0, end);
}
