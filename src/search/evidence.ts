/** What the positions of a query's words on one page show: closeness, sentences, whole names and whole link texts. */

import { gather } from "../codec/awaitable.ts";
import { getOrMake } from "../codec/maps.ts";
import { LABEL_SIZE, LabelField, weightOfLevel } from "../links/anchors.ts";
import { NAME_SIZE, NameField, NameKind, NO_POSITION, type Outline, type SentenceCursor } from "../segment/outline.ts";
import { formOf } from "../text/forms.ts";
import { LIKENESS_BITS, Likeness, type Places, readPlaces } from "./lists.ts";
import { has, setOf } from "./pages.ts";
import type { Plan } from "./plan.ts";
import type { Model, QueryTerm } from "./terms.ts";
import type { Weights } from "./weights.ts";

/** Of a long query, only the rarest words have their positions read. */
const MOST_WORDS = 16;
const NEAR = 5;
/** Past every `Likeness`, and the mask for one. */
const ABSENT = (1 << LIKENESS_BITS) - 1;

/** The query's words as the position signals see them. */
export interface Probe {
  terms: QueryTerm[];
  /** Each term's share of the query's weight. */
  shares: number[];
  /** Indexes into `terms` of words that are neighbours in the query. */
  neighbours: [number, number][];
  weight: number;
}

export function probeOf({ words }: Plan): Probe {
  const sequence = words.flatMap((word) => (word.term.count > 0 ? [word.term] : word.parts));
  const rarest = [...new Set(sequence)].filter((term) => term.count > 0).sort((a, b) => b.weight - a.weight);
  const weight = rarest.reduce((sum, term) => sum + term.weight, 0);
  const terms = rarest.slice(0, MOST_WORDS);
  const numbers = sequence.map((term) => terms.indexOf(term));
  const neighbours = numbers
    .slice(1)
    .map((n, i): [number, number] => [numbers[i], n])
    .filter(([a, b]) => a >= 0 && b >= 0 && a !== b);
  return { terms, shares: terms.map((term) => term.weight / weight), neighbours, weight };
}

export interface Evidence {
  outline: Outline;
  /** The places of each of the probe's terms, and this page's number among theirs. */
  terms: Places[];
  slot: number;
}

/** `pages` are sorted. */
export async function readEvidence({ collection }: Model, probe: Probe, pages: readonly number[]): Promise<Evidence[]> {
  const [outlines, terms] = await Promise.all([
    gather(pages, (page) => collection.outline(page)),
    gather(probe.terms, ({ text, lists }) => readPlaces(lists, pages, formOf(text))),
  ]);
  return outlines.map((outline, slot) => ({ outline, terms, slot }));
}

/** From 0 to 1: how often and how closely neighbours in the query are neighbours on the page. */
export function proximity(probe: Probe, { terms, slot }: Evidence): number {
  let total = 0;
  for (const [a, b] of probe.neighbours) {
    const closeness = closenessOf(terms[a], terms[b], slot);
    total += (Math.min(probe.shares[a], probe.shares[b]) * closeness) / (closeness + 1);
  }
  return Math.min(1, total * 2);
}

function closenessOf({ starts, places }: Places, after: Places, slot: number): number {
  const first = starts[slot];
  const end = starts[slot + 1];
  let closeness = 0;
  for (let at = after.starts[slot], next = first; at < after.starts[slot + 1] && first < end; at++) {
    const position = after.places[at] >> LIKENESS_BITS;
    while (next < end && places[next] >> LIKENESS_BITS <= position) next++;
    // The order typed is one step better than its reverse.
    const behind = next > first ? Math.max(1, position - (places[next - 1] >> LIKENESS_BITS)) : NEAR + 1;
    const distance = Math.min(behind, next < end ? (places[next] >> LIKENESS_BITS) - position + 1 : NEAR + 1);
    if (distance <= NEAR) closeness += 1 / (distance * distance);
  }
  return closeness;
}

/** Walks the sentences that hold words of the query. It lasts until the next call on the page's outline. */
export class SentenceWalk {
  readonly sentence: SentenceCursor;
  /** The share of the query that the sentence has, and where the rarest of those words stands. */
  share = Number.NaN;
  focus = 0;
  private readonly shares: readonly number[];
  private readonly evidence: Evidence;
  /** For each term, the index of its next place, and that position. */
  private readonly cursors: number[] = [];
  private readonly heads: number[] = [];

  constructor({ shares }: Probe, evidence: Evidence) {
    this.sentence = evidence.outline.sentences();
    this.shares = shares;
    this.evidence = evidence;
    for (const [t, { starts }] of evidence.terms.entries()) {
      this.cursors.push(starts[evidence.slot]);
      this.heads.push(this.skip(t, 0));
    }
  }

  /** Moves to the next sentence that may have more than the share `least`, but not past the position `stop`. */
  next(least: number, stop = NO_POSITION): boolean {
    const { heads, shares } = this;
    // No sentence that ends before enough of the words have come can have them.
    let first = stop;
    for (let t = 0; t < heads.length; t++) {
      if (heads[t] >= first) continue;
      let share = 0;
      for (let other = 0; other < heads.length; other++) if (heads[other] <= heads[t]) share += shares[other];
      if (share > least) first = heads[t];
    }
    if (first === NO_POSITION) return false;
    const { start, end } = this.sentence.seek(first);
    let share = 0;
    for (let t = 0; t < heads.length; t++) {
      if (heads[t] < start) heads[t] = this.skip(t, start);
      if (heads[t] >= end) continue;
      if (share === 0) this.focus = heads[t];
      share += shares[t];
      heads[t] = this.skip(t, end);
    }
    this.share = share;
    return true;
  }

  /** A term's first position from `from` on. */
  private skip(t: number, from: number): number {
    const { starts, places } = this.evidence.terms[t];
    const end = starts[this.evidence.slot + 1];
    let at = this.cursors[t];
    while (at < end && places[at] >> LIKENESS_BITS < from) at++;
    this.cursors[t] = at;
    return at < end ? places[at] >> LIKENESS_BITS : NO_POSITION;
  }
}

/** The largest share of the query that one sentence holds. */
export function bestSentence(probe: Probe, evidence: Evidence): number {
  const { terms, slot } = evidence;
  let best = probe.shares[terms.findIndex(({ starts }) => starts[slot] < starts[slot + 1])] ?? 0;
  for (const walk = new SentenceWalk(probe, evidence); walk.next(best); ) best = Math.max(best, walk.share);
  return best;
}

/** How well a query and a name cover each other, from 0 to 1. */
function fit(queryShare: number, nameShare: number, weights: Weights): number {
  return (
    queryShare ** weights.queryCover *
    (weights.nameFloor + (1 - weights.nameFloor) * Math.min(1, nameShare) ** weights.nameCover)
  );
}

export interface NameMatch {
  value: number;
  kind: number;
  start: number;
}

/** The best title or headline, and the best other heading or definition. */
export function bestNames(
  probe: Probe,
  { outline, terms, slot }: Evidence,
  weights: Weights,
): [page: NameMatch, section: NameMatch] {
  const { values: names, length } = outline.names();
  const kindWeights = [
    weights.wholeTitle,
    weights.wholeTitle,
    weights.wholeHeading,
    weights.wholeDefinition,
    weights.wholeEntry,
  ];
  const likenessWeights = [1, weights.formInName, weights.partInName];
  const cursors = terms.map(({ starts }) => starts[slot]);
  const best: [NameMatch, NameMatch] = [
    { value: 0, kind: NameKind.title, start: 0 },
    { value: 0, kind: NameKind.heading, start: 0 },
  ];
  for (let name = 0; name < length; name += NAME_SIZE) {
    const start = names[name + NameField.start];
    const end = start + names[name + NameField.length];
    let query = 0;
    let words = 0;
    for (let t = 0; t < terms.length; t++) {
      const { starts, places } = terms[t];
      let at = cursors[t];
      let likeness = ABSENT;
      for (; at < starts[slot + 1] && places[at] >> LIKENESS_BITS < end; at++)
        if (places[at] >> LIKENESS_BITS >= start) likeness = Math.min(likeness, places[at] & ABSENT);
      cursors[t] = at;
      if (likeness === ABSENT) continue;
      query += probe.shares[t] * likenessWeights[likeness];
      words += likeness === Likeness.part ? weights.part : 1;
    }
    const kind = names[name + NameField.kind];
    const side = kind <= NameKind.headline ? 0 : 1;
    // A fit is never more than the share of the query, and costs far more to work out.
    if (kindWeights[kind] * query <= best[side].value) continue;
    const value = kindWeights[kind] * fit(query, words / (end - start), weights);
    if (value > best[side].value) best[side] = { value, kind, start };
  }
  return best;
}

export interface LabelMatch {
  /** From 0 to 1. */
  value: number;
  section: number;
}

/** For those of `pages` that links describe with the query's words, the label that fits best. */
export function bestLabels(
  { collection, weights }: Model,
  probe: Probe,
  pages: readonly number[],
): Map<number, LabelMatch> {
  const wanted = setOf(collection.size, pages);
  const matches = new Map<
    number,
    { page: number; last: number; query: number; words: number; labels: Int32Array; at: number }
  >();
  for (const [t, term] of probe.terms.entries()) {
    for (const { shard, labels } of term.lists.flatMap((lists) => lists.links)) {
      for (let at = 0; at < labels.length; at += LABEL_SIZE) {
        const page = shard.pages[labels[at + LabelField.page]];
        if (!(page >= 0 && has(wanted, page))) continue;
        const match = getOrMake(matches, page * 1024 + labels[at + LabelField.number], () => ({
          page,
          last: -1,
          query: 0,
          words: 0,
          labels,
          at,
        }));
        if (match.last === t) continue;
        match.last = t;
        match.query += probe.shares[t];
        match.words++;
      }
    }
  }
  const best = new Map<number, LabelMatch>();
  for (const { page, query, words, labels, at } of matches.values()) {
    const weight = weightOfLevel(labels[at + LabelField.level]);
    const value =
      (fit(query, words / labels[at + LabelField.words], weights) * weight) / (weight + weights.anchorSaturation);
    if (value > (best.get(page)?.value ?? 0)) best.set(page, { value, section: labels[at + LabelField.section] });
  }
  return best;
}
