/** The unpruned pass: a term's postings become its weighted frequency on each live page, and its statistics. */
import { IntList, indexIn } from "../codec/arrays.ts";
import { getOrMake, Recent } from "../codec/maps.ts";
import { CITATION_STEPS } from "../derived/format.ts";
import { LABEL_SIZE, LabelField, weightOfLevel } from "../links/anchors.ts";
import type { PostingList } from "../segment/reader.ts";
import { ZONE_MASKS, Zone } from "../segment/zones.ts";
import type { Collection, LinkShard, Shard } from "./collection.ts";
import type { Variant } from "./lookup.ts";
import type { Weights } from "./weights.ts";

/** A variant with its lists decoded. */
export interface Lists {
  variant: Variant;
  text: { shard: Shard; list: PostingList }[];
  links: { shard: LinkShard; labels: Int32Array }[];
}

export function readLists(variants: readonly Variant[]): Promise<Lists[]> {
  const read = async (variant: Variant): Promise<Lists> => {
    const text = variant.inText.map(async ({ shard, entry }) => ({ shard, list: await shard.reader.postings(entry) }));
    const links = variant.inLinks.map(async ({ shard, entry }) => ({
      shard,
      labels: await shard.reader.labels(entry),
    }));
    const [textLists, linkLists] = await Promise.all([Promise.all(text), Promise.all(links)]);
    return { variant, text: textLists, links: linkLists };
  };
  return Promise.all(variants.map(read));
}

/** Marks, above the zones, that the text of a link has the term. */
export const IN_LINK = ZONE_MASKS;
/** Marks that the page itself has it. */
export const IN_TEXT = ZONE_MASKS * 2;

export interface QueryTerm {
  text: string;
  lists: readonly Lists[];
  /** Its inverse document frequency, times how much the query means it. */
  weight: number;
  idf: number;
  /** The live pages that have it, in order; and for each, BM25F's weighted frequency and the zones. */
  pages: Int32Array;
  frequencies: Float32Array;
  zones: Uint16Array;
}

const RECENT_POSTINGS = 200_000;

/** The tables that a collection and a set of weights give, and room to add up one term. */
export class Model {
  readonly collection: Collection;
  readonly weights: Weights;
  /** What a page's score is multiplied by, whatever the query. */
  readonly priors: Float32Array;
  private readonly lengthFactors: Float32Array;
  private readonly zoneBonuses = new Float32Array(ZONE_MASKS);
  private readonly frequencies: Float32Array;
  private readonly anchors: Float32Array;
  private readonly zones: Uint16Array;
  private readonly touched = new IntList();
  /** Common words recur from query to query, and every word from keystroke to keystroke. */
  readonly recentLists = new Recent<Lists[]>(RECENT_POSTINGS);
  readonly recentTerms = new Recent<QueryTerm>(RECENT_POSTINGS);

  constructor(collection: Collection, weights: Weights) {
    const { size, words, averageWords } = collection;
    this.collection = collection;
    this.weights = weights;
    this.lengthFactors = new Float32Array(size);
    this.priors = new Float32Array(size);
    for (let page = 0; page < size; page++) {
      this.lengthFactors[page] = 1 / (1 - weights.length + (weights.length * Math.max(1, words[page])) / averageWords);
      this.priors[page] = this.citationFactor(page) * this.stuffingFactor(page);
    }
    for (const [name, zone] of Object.entries(Zone)) {
      for (let mask = 0; mask < ZONE_MASKS; mask++)
        if (mask & zone) this.zoneBonuses[mask] += weights[name as keyof typeof Zone];
    }
    this.frequencies = new Float32Array(size);
    this.anchors = new Float32Array(size);
    this.zones = new Uint16Array(size);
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

  /** The share of a term's weight that a frequency earns, from 0 to 1. */
  saturate(frequency: number): number {
    return frequency / (frequency + this.weights.saturation);
  }

  /** With `zone`, only pages that have the term in that zone count. */
  term(text: string, lists: readonly Lists[], importance: number, zone = 0): QueryTerm {
    const { frequencies, anchors, zones, touched, collection } = this;
    touched.length = 0;
    for (const { variant, text: own } of lists)
      for (const { shard, list } of own) this.addPostings(variant, shard.base, list);
    const found = touched.length;
    for (const { links } of lists) for (const { shard, labels } of links) this.addLabels(shard.pages, labels);

    const all = this.touchedInOrder(lists.length === 1 && found === touched.length && lists[0].text.length === 1);
    const pages = zone === 0 ? all : all.filter((page) => zones[page] & zone);
    const idf = Math.log(1 + (collection.liveCount - found + 0.5) / (Math.max(1, found) + 0.5));
    const term = {
      text,
      lists,
      idf,
      weight: idf * importance,
      pages,
      frequencies: new Float32Array(pages.length),
      zones: new Uint16Array(pages.length),
    };
    for (let i = 0; i < pages.length; i++) {
      const page = pages[i];
      term.frequencies[i] =
        anchors[page] === 0 ? frequencies[page] : frequencies[page] + this.weights.anchor * Math.log1p(anchors[page]);
      term.zones[i] = zones[page];
    }
    for (let i = 0; i < all.length; i++) frequencies[all[i]] = anchors[all[i]] = zones[all[i]] = 0;
    return term;
  }

  private touchedInOrder(isSorted: boolean): Int32Array {
    const { touched, zones } = this;
    const pages = touched.view().slice();
    if (isSorted) return pages;
    if (pages.length * 64 < zones.length) return pages.sort();
    for (let page = 0, n = 0; page < zones.length; page++) if (zones[page] !== 0) pages[n++] = page;
    return pages;
  }

  private addPostings(variant: Variant, base: number, { entry: { count }, columns }: PostingList): void {
    const { frequencies, zones, touched, lengthFactors, zoneBonuses } = this;
    const { live, host } = this.collection;
    const share = variant.part ? this.weights.part : 1;
    const repeated = variant.part ? undefined : this.repeatedCounts(variant.form);
    for (let i = 0; i < count; i++) {
      const page = base + columns[i];
      if (live[page] === 0) continue;
      const mask = columns[count * 2 + i] & (ZONE_MASKS - 1);
      let frequency = columns[count + i] * lengthFactors[page] + zoneBonuses[mask];
      // A page with fewer occurrences than the repeated blocks have cannot hold those blocks.
      if (repeated !== undefined && repeated[host[page]] <= columns[count + i]) {
        frequency *= 1 - (this.weights.template * repeated[host[page]]) / columns[count + i];
      }
      if (zones[page] === 0) touched.push(page);
      frequencies[page] += share * frequency;
      zones[page] |= mask | IN_TEXT;
    }
  }

  /** For each host, how often its repeated blocks have the form; undefined if none has it. */
  private repeatedCounts(form: string): Uint32Array | undefined {
    let counts: Uint32Array | undefined;
    for (const [host, { forms }] of this.collection.templates) {
      const count = forms.get(form);
      if (count === undefined) continue;
      counts ??= new Uint32Array(this.collection.hosts.values.length);
      counts[host] = count;
    }
    return counts;
  }

  private addLabels(pages: Int32Array, labels: Int32Array): void {
    const { anchors, zones, touched } = this;
    for (let at = 0; at < labels.length; at += LABEL_SIZE) {
      const page = pages[labels[at + LabelField.page]];
      if (!(page >= 0)) continue;
      if (zones[page] === 0) touched.push(page);
      anchors[page] += LEVEL_WEIGHTS[labels[at + LabelField.level]];
      zones[page] |= IN_LINK;
    }
  }
}

const LEVEL_WEIGHTS = Float64Array.from({ length: 16 }, (_, level) => weightOfLevel(level));

export function has(term: QueryTerm, page: number): boolean {
  return indexIn(term.pages, page) >= 0;
}

/** Where lists occur on each of `pages`, which are sorted. Each page's positions are sorted too. */
export async function positionsOf(lists: readonly Lists[], pages: readonly number[]): Promise<number[][]> {
  const found: number[][][] = pages.map(() => []);
  const ranges = new Map<Shard, { first: number; local: number[] }>();
  const rangeOf = ({ base, reader }: Shard): { first: number; local: number[] } => {
    const local = pages.filter((page) => page >= base && page < base + reader.table.count).map((page) => page - base);
    return { first: pages.indexOf(base + local[0]), local };
  };
  const reads = lists.flatMap(({ text }) =>
    text.map(async ({ shard, list }) => {
      const { first, local } = getOrMake(ranges, shard, rangeOf);
      if (local.length === 0) return;
      for (const [n, positions] of (await shard.reader.positions(list, local)).entries()) {
        if (positions) found[first + n].push(positions);
      }
    }),
  );
  await Promise.all(reads);
  return found.map(mergeAll);
}

function mergeAll(lists: number[][]): number[] {
  if (lists.length < 2) return lists[0] ?? [];
  return mergeSorted(mergeAll(lists.slice(0, lists.length >> 1)), mergeAll(lists.slice(lists.length >> 1)));
}

export function mergeSorted(a: number[], b: number[]): number[] {
  if (a.length === 0 || b.length === 0) return a.length === 0 ? b : a;
  const merged: number[] = [];
  let i = 0;
  let j = 0;
  while (i < a.length && j < b.length) merged.push(a[i] <= b[j] ? a[i++] : b[j++]);
  while (i < a.length) merged.push(a[i++]);
  while (j < b.length) merged.push(b[j++]);
  return merged;
}
