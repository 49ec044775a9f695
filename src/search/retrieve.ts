/** BM25F over the matching pages, with block-max pruning. */
import { Tier } from "./match.ts";
import type { Model, QueryTerm } from "./terms.ts";

export interface Scored {
  page: number;
  score: number;
}

const BLOCK_BITS = 6;
const BLOCK = 1 << BLOCK_BITS;
/** What a page scores when the query is filters alone, so that the citation index still orders them. */
const FILTER_SCORE = 1;

/**
 * Pages are scored a block at a time. A block's bound comes from the weighted frequencies themselves,
 * under the collection's present statistics, so it holds however the pages are cut into segments.
 */
export class Retriever {
  /** How many blocks have been scored. */
  scoredBlocks = 0;
  private readonly model: Model;
  private readonly terms: readonly QueryTerm[];
  private readonly tiers: Uint8Array;
  /** For each term, where each block starts among its pages. */
  private readonly starts: Int32Array[] = [];
  private readonly bounds: Float64Array;
  private readonly sums = new Float64Array(BLOCK);

  constructor(model: Model, terms: readonly QueryTerm[], tiers: Uint8Array) {
    this.model = model;
    this.terms = terms.filter((term) => term.pages.length > 0);
    this.tiers = tiers;
    const blocks = Math.ceil(tiers.length / BLOCK);
    this.bounds = new Float64Array(blocks).fill(terms.length === 0 ? FILTER_SCORE : 0);
    for (const { pages, frequencies, weight } of this.terms) {
      const starts = new Int32Array(blocks + 1);
      for (let block = 0, i = 0; block < blocks; block++) {
        let highest = 0;
        for (; i < pages.length && pages[i] >> BLOCK_BITS === block; i++)
          if (frequencies[i] > highest) highest = frequencies[i];
        starts[block + 1] = i;
        this.bounds[block] += weight * model.saturate(highest);
      }
      this.starts.push(starts);
    }
  }

  /** The `count` best pages of a tier, best first, and any that tie with the last. */
  best(tier: number, count: number): Scored[] {
    const { tiers } = this;
    const { priors } = this.model;
    const highestPriors = new Float64Array(this.bounds.length);
    for (let page = 0; page < tiers.length; page++) {
      if (tiers[page] === tier && priors[page] > highestPriors[page >> BLOCK_BITS])
        highestPriors[page >> BLOCK_BITS] = priors[page];
    }
    const blocks: Scored[] = [];
    for (const [block, prior] of highestPriors.entries())
      if (prior > 0) blocks.push({ page: block, score: this.bounds[block] * prior });
    blocks.sort(byScore);

    let found: Scored[] = [];
    let threshold = -1;
    for (const { page: block, score: bound } of blocks) {
      if (bound < threshold) break;
      this.scoreBlock(block, tier, threshold, found);
      if (found.length < count * 2) continue;
      // Raising the threshold sorts all that was found, so a flood of ties must not do it for every block.
      if (found.length > count * 8 && threshold >= 0 && this.scoredBlocks % 32 !== 0) continue;
      found = leading(found, count);
      threshold = found[count - 1].score;
    }
    return leading(found, count);
  }

  /** Every matching page, in no order. */
  all(): Scored[] {
    const found: Scored[] = [];
    for (let block = 0; block < this.bounds.length; block++)
      for (const tier of [Tier.full, Tier.partial]) this.scoreBlock(block, tier, -1, found);
    return found;
  }

  private scoreBlock(block: number, tier: number, threshold: number, found: Scored[]): void {
    const { sums, model, tiers } = this;
    const first = block * BLOCK;
    this.scoredBlocks++;
    sums.fill(this.terms.length === 0 ? FILTER_SCORE : 0);
    for (let n = 0; n < this.terms.length; n++) {
      const { pages, frequencies, weight } = this.terms[n];
      for (let i = this.starts[n][block]; i < this.starts[n][block + 1]; i++) {
        if (tiers[pages[i]] === tier) sums[pages[i] - first] += weight * model.saturate(frequencies[i]);
      }
    }
    for (let page = first; page < first + BLOCK && page < tiers.length; page++) {
      const score = sums[page - first] * model.priors[page];
      if (tiers[page] === tier && score >= threshold) found.push({ page, score });
    }
  }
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
