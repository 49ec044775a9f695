/** What the positions of a query's words on one page show: closeness, sentences, whole names and whole link texts. */
import { IntList, lastAtMost } from "../codec/arrays.ts";
import { getOrMake } from "../codec/maps.ts";
import { LABEL_SIZE, LabelField, weightOfLevel } from "../links/anchors.ts";
import { NameKind, type Outline } from "../segment/outline.ts";
import { formOf } from "../text/forms.ts";
import type { Plan } from "./plan.ts";
import { type Lists, type Model, mergeSorted, positionsOf, type QueryTerm } from "./terms.ts";
import type { Weights } from "./weights.ts";

/** Of a long query, only the rarest words have their positions read. */
const MOST_WORDS = 16;
const NEAR = 5;
const LONGEST_SENTENCE = 100;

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
  const sequence = words.flatMap((word) => (word.term.pages.length > 0 ? [word.term] : word.parts));
  const rarest = [...new Set(sequence)].filter((term) => term.pages.length > 0).sort((a, b) => b.weight - a.weight);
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
  /** For each of the probe's terms: its positions; those in the form typed; and those in any other form as a word. */
  positions: number[][];
  typed: number[][];
  inflected: number[][];
}

/** `pages` are sorted. */
export async function readEvidence({ collection }: Model, probe: Probe, pages: readonly number[]): Promise<Evidence[]> {
  const read = ({ text, lists }: QueryTerm): Promise<number[][][]> => {
    const form = formOf(text);
    const kindOf = ({ variant }: Lists): number => (variant.part ? 2 : Number(variant.form !== form));
    return Promise.all(
      [0, 1, 2].map((kind) =>
        positionsOf(
          lists.filter((each) => kindOf(each) === kind),
          pages,
        ),
      ),
    );
  };
  const [outlines, terms] = await Promise.all([
    Promise.all(pages.map((page) => collection.outline(page))),
    Promise.all(probe.terms.map(read)),
  ]);
  return outlines.map((outline, n) => ({
    outline,
    typed: terms.map(([typed]) => typed[n]),
    inflected: terms.map(([, inflected]) => inflected[n]),
    positions: terms.map(([typed, inflected, parts]) => mergeSorted(typed[n], mergeSorted(inflected[n], parts[n]))),
  }));
}

/** From 0 to 1: how often and how closely neighbours in the query are neighbours on the page. */
export function proximity(probe: Probe, { positions }: Evidence): number {
  let total = 0;
  for (const [a, b] of probe.neighbours) {
    const before = positions[a];
    let closeness = 0;
    let next = 0;
    const after = before.length > 0 ? positions[b] : before;
    for (let i = 0; i < after.length; i++) {
      const position = after[i];
      while (next < before.length && before[next] <= position) next++;
      // The order typed is one step better than its reverse.
      const behind = next > 0 ? Math.max(1, position - before[next - 1]) : NEAR + 1;
      const distance = Math.min(behind, next < before.length ? before[next] - position + 1 : NEAR + 1);
      if (distance <= NEAR) closeness += 1 / (distance * distance);
    }
    total += (Math.min(probe.shares[a], probe.shares[b]) * closeness) / (closeness + 1);
  }
  return Math.min(1, total * 2);
}

const sentenceStarts = new IntList();
let sentenceTotals = new Float32Array(256);

/**
 * For each sentence up to the one that holds position `until`, the share of the query that it has.
 * The result lasts until the next call.
 */
export function sentenceShares(probe: Probe, { outline, positions }: Evidence, until: number): Float32Array {
  outline.readSentences(sentenceStarts, until);
  const { values: starts, length } = sentenceStarts;
  if (sentenceTotals.length < length) sentenceTotals = new Float32Array(length * 2);
  const shares = sentenceTotals.subarray(0, length).fill(0);
  for (let t = 0; t < positions.length; t++) {
    const own = positions[t];
    for (let i = 0, sentence = 0, last = -1; i < own.length && own[i] <= until; i++) {
      while (sentence + 1 < length && starts[sentence + 1] >> 1 <= own[i]) sentence++;
      if (sentence !== last) shares[sentence] += probe.shares[t];
      last = sentence;
    }
  }
  return shares;
}

/** The largest share of the query that one sentence holds. */
export function bestSentence(probe: Probe, evidence: Evidence): number {
  let best = 0;
  let last = -1;
  let beforeLast = -1;
  for (const [t, own] of evidence.positions.entries()) {
    if (own.length === 0) continue;
    best = Math.max(best, probe.shares[t]);
    const end = own[own.length - 1];
    beforeLast = Math.max(beforeLast, Math.min(last, end));
    last = Math.max(last, end);
  }
  if (beforeLast < 0) return best;
  // Past the sentence in which all but one of the words have ended, no two can meet.
  const shares = sentenceShares(probe, evidence, Math.min(last, beforeLast + LONGEST_SENTENCE));
  for (let n = 0; n < shares.length; n++) if (shares[n] > best) best = shares[n];
  return best;
}

/** How well a query and a name cover each other, from 0 to 1. */
function fit(queryShare: number, nameShare: number, weights: Weights): number {
  return (
    queryShare ** weights.queryCover *
    (weights.nameFloor + (1 - weights.nameFloor) * Math.min(1, nameShare) ** weights.nameCover)
  );
}

function isWithin(positions: readonly number[], from: number, to: number): boolean {
  const at = lastAtMost(positions, to - 1);
  return at >= 0 && positions[at] >= from;
}

export interface NameMatch {
  value: number;
  kind: number;
  start: number;
}

/** The best title or headline, and the best other heading or definition. */
export function bestNames(
  probe: Probe,
  { outline, positions, typed, inflected }: Evidence,
  weights: Weights,
): [page: NameMatch, section: NameMatch] {
  const { nameStarts, nameLengths, nameKinds } = outline;
  const matches = new Map<number, { query: number; words: number }>();
  for (let t = 0; t < positions.length; t++) {
    const own = positions[t];
    for (let i = 0, name = 0; i < own.length && name < nameStarts.length; ) {
      const end = nameStarts[name] + nameLengths[name];
      if (own[i] < nameStarts[name]) i++;
      else if (own[i] >= end) name++;
      else {
        const isTyped = isWithin(typed[t], own[i], end);
        const whole = isTyped || isWithin(inflected[t], own[i], end);
        const match = getOrMake(matches, name++, () => ({ query: 0, words: 0 }));
        match.query += probe.shares[t] * (isTyped ? 1 : whole ? weights.formInName : weights.partInName);
        match.words += whole ? 1 : weights.part;
      }
    }
  }
  const kindWeights = [
    weights.wholeTitle,
    weights.wholeTitle,
    weights.wholeHeading,
    weights.wholeDefinition,
    weights.wholeEntry,
  ];
  const best: [NameMatch, NameMatch] = [
    { value: 0, kind: NameKind.title, start: 0 },
    { value: 0, kind: NameKind.heading, start: 0 },
  ];
  for (const [name, { query, words }] of matches) {
    const kind = nameKinds[name];
    const value = kindWeights[kind] * fit(query, words / nameLengths[name], weights);
    const side = kind <= NameKind.headline ? 0 : 1;
    if (value > best[side].value || (value === best[side].value && nameStarts[name] < best[side].start))
      best[side] = { value, kind, start: nameStarts[name] };
  }
  return best;
}

export interface LabelMatch {
  /** From 0 to 1. */
  value: number;
  section: number;
}

/** For those of `pages` that links describe with the query's words, the label that fits best. */
export function bestLabels(probe: Probe, pages: readonly number[], weights: Weights): Map<number, LabelMatch> {
  const wanted = new Set(pages);
  // Most labels are of other pages, and a table turns those away sooner than the set does.
  const mayBeWanted = new Uint8Array(1024);
  for (const page of pages) mayBeWanted[page & 1023] = 1;
  const matches = new Map<
    number,
    { page: number; last: number; query: number; words: number; labels: Int32Array; at: number }
  >();
  for (const [t, term] of probe.terms.entries()) {
    for (const { shard, labels } of term.lists.flatMap((lists) => lists.links)) {
      for (let at = 0; at < labels.length; at += LABEL_SIZE) {
        const page = shard.pages[labels[at + LabelField.page]];
        if (mayBeWanted[page & 1023] === 0 || !wanted.has(page)) continue;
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
