/** A query's terms: the pages that have each, and what each is worth on a page. */
import { IntList, seek } from "../codec/arrays.ts";
import { Recent } from "../codec/maps.ts";
import { CITATION_STEPS } from "../derived/format.ts";
import { LABEL_SIZE, LabelField, weightOfLevel } from "../links/anchors.ts";
import type { PostingList } from "../segment/postings.ts";
import { ZONE_MASKS, Zone } from "../segment/zones.ts";
import type { Collection } from "./collection.ts";
import type { Lists } from "./lists.ts";
import type { Variant } from "./lookup.ts";
import { add, BLOCK_BITS, countOf, emptySet, firstPage, has, intersect, type PageSet } from "./pages.ts";
import type { Weights } from "./weights.ts";

export interface QueryTerm {
  text: string;
  lists: readonly Lists[];
  /** Its inverse document frequency, times how much the query means it. */
  weight: number;
  /** The live pages that have it, and their number. */
  pages: PageSet;
  count: number;
}

const RECENT_POSTINGS = 160_000;
/** With this many postings for each page that is wanted, searching a list beats walking it. */
const SPARSE = 24;
const LEVEL_WEIGHTS = Float64Array.from({ length: 16 }, (_, level) => weightOfLevel(level));

/** The tables that a collection and a set of weights give, and room to add up scores. */
export class Model {
  readonly collection: Collection;
  readonly weights: Weights;
  /** What a page's score is multiplied by, whatever the query; and the highest of each block. */
  readonly priors: Float32Array;
  readonly blockPriors: Float32Array;
  /** What `addScores` adds to. Whoever reads a page's sum sets it back to 0. */
  readonly sums: Float64Array;
  /** Common words recur from query to query, and every word from keystroke to keystroke. */
  readonly recentLists = new Recent<string, Lists[]>(RECENT_POSTINGS);
  private readonly lengthFactors: Float32Array;
  private readonly zoneBonuses = new Float32Array(ZONE_MASKS);
  private readonly frequencies: Float32Array;
  private readonly anchors: Float32Array;
  private readonly none: PageSet;
  /** The pages that `addScores` is scoring, as a set and in order. */
  private readonly wanted: PageSet;
  private readonly wantedPages = new IntList();

  constructor(collection: Collection, weights: Weights) {
    const { size, words, averageWords } = collection;
    this.collection = collection;
    this.weights = weights;
    this.none = emptySet(size);
    this.wanted = emptySet(size);
    this.lengthFactors = new Float32Array(size);
    this.priors = new Float32Array(size);
    this.blockPriors = new Float32Array(this.none.length);
    for (let page = 0; page < size; page++) {
      this.lengthFactors[page] = 1 / (1 - weights.length + (weights.length * Math.max(1, words[page])) / averageWords);
      this.priors[page] = this.citationFactor(page) * this.stuffingFactor(page);
      this.blockPriors[page >> BLOCK_BITS] = Math.max(this.blockPriors[page >> BLOCK_BITS], this.priors[page]);
    }
    for (const [name, zone] of Object.entries(Zone)) {
      for (let mask = 0; mask < ZONE_MASKS; mask++)
        if (mask & zone) this.zoneBonuses[mask] += weights[name as keyof typeof Zone];
    }
    this.sums = new Float64Array(size);
    this.frequencies = new Float32Array(size);
    this.anchors = new Float32Array(size);
  }

  /** A version stands a little behind its original, as if it were cited less. */
  citationFactor(page: number): number {
    const { citations, family, isOriginal } = this.collection;
    const version = family[page] !== 0 && !isOriginal[page] ? this.weights.version : 1;
    return (1 + (this.weights.citation * citations[page]) / CITATION_STEPS) * version;
  }

  stuffingFactor(page: number): number {
    return 1 / (1 + (this.weights.stuffing * this.collection.stuffing[page]) / 100);
  }

  /** With `zone`, only pages that have the term in that zone count. */
  term(text: string, lists: readonly Lists[], importance: number, zone = 0): QueryTerm {
    const inText = lists.length === 0 ? this.none : this.pagesWith(lists, 0);
    const found = countOf(inText);
    const pages = zone === 0 ? inText : this.pagesWith(lists, zone);
    if (zone === 0)
      for (const { links } of lists) for (const { shard, labels } of links) addCited(pages, shard.pages, labels);
    const idf = Math.log(1 + (this.collection.liveCount - found + 0.5) / (Math.max(1, found) + 0.5));
    return { text, lists, weight: idf * importance, pages, count: countOf(pages) };
  }

  /** Adds the term's BM25F score to `sums`, for those of `among` that have it. It is always less than its weight. */
  addScores({ lists, weight, pages: own }: QueryTerm, among: PageSet): void {
    const { frequencies, anchors, sums, wanted, wantedPages } = this;
    const { anchor, saturation } = this.weights;
    wantedPages.length = 0;
    for (let block = 0; block < wanted.length; block++) {
      wanted[block] = among[block] & own[block];
      for (let bits = wanted[block]; bits !== 0; bits &= bits - 1) wantedPages.push(firstPage(block, bits));
    }
    if (wantedPages.length === 0) return;
    for (const { variant, text, links } of lists) {
      for (const { shard, list } of text) this.addFrequencies(variant, shard.base, list);
      for (const { shard, labels } of links) this.addAnchors(shard.pages, labels);
    }
    for (let n = 0; n < wantedPages.length; n++) {
      const page = wantedPages.values[n];
      const frequency =
        anchors[page] === 0 ? frequencies[page] : frequencies[page] + anchor * Math.log1p(anchors[page]);
      sums[page] += (weight * frequency) / (frequency + saturation);
      frequencies[page] = anchors[page] = 0;
    }
  }

  private pagesWith(lists: readonly Lists[], zone: number): PageSet {
    const pages = emptySet(this.collection.size);
    for (const { text } of lists) for (const { shard, list } of text) addListed(pages, shard.base, list, zone);
    return intersect(pages, this.collection.live);
  }

  private addFrequencies(variant: Variant, base: number, { entry: { count }, columns }: PostingList): void {
    const { frequencies, lengthFactors, zoneBonuses, wanted } = this;
    const { values: pages, length } = this.wantedPages;
    const isSparse = length * SPARSE < count;
    const { host, repeatedForms } = this.collection;
    const share = variant.part ? this.weights.part : 1;
    const repeated = variant.part ? undefined : repeatedForms.get(variant.form);
    for (let i = 0, next = 0; i < count; i++) {
      if (isSparse) {
        next = seek(pages, next, length, base + columns[i]);
        i = next < length ? seek(columns, i, count, pages[next] - base) : count;
        if (i === count) return;
      }
      const page = base + columns[i];
      if (!has(wanted, page)) continue;
      const uses = columns[count + i];
      let frequency = uses * lengthFactors[page] + zoneBonuses[columns[count * 2 + i] & (ZONE_MASKS - 1)];
      const repeats = repeated?.get(host[page]) ?? 0;
      // A page with fewer occurrences than the repeated blocks have cannot hold those blocks.
      if (repeats > 0 && repeats <= uses) frequency *= 1 - (this.weights.template * repeats) / uses;
      frequencies[page] += share * frequency;
    }
  }

  private addAnchors(numbers: Int32Array, labels: Int32Array): void {
    for (let at = 0; at < labels.length; at += LABEL_SIZE) {
      const page = numbers[labels[at + LabelField.page]];
      if (page >= 0 && has(this.wanted, page)) this.anchors[page] += LEVEL_WEIGHTS[labels[at + LabelField.level]];
    }
  }
}

function addListed(pages: PageSet, base: number, { entry: { count }, columns }: PostingList, zone: number): void {
  for (let i = 0; i < count; i++)
    if (zone === 0 || (columns[count * 2 + i] & zone) !== 0) add(pages, base + columns[i]);
}

function addCited(pages: PageSet, numbers: Int32Array, labels: Int32Array): void {
  for (let at = 0; at < labels.length; at += LABEL_SIZE) {
    const page = numbers[labels[at + LabelField.page]];
    if (page >= 0) add(pages, page);
  }
}
