/**
 * The link index. Each distinct text by which a page, or a section of it, is cited is a label of that page.
 * It shares the segments' dictionary format. A term's list holds, for each label with the term:
 *
 *   gamma(gap from the last page + 1), gamma(the label's number in its page + 1), gamma(words in the label),
 *   its level (4 bits), then 0 for the whole page or 1 and the section's hash
 */
import { IntList } from "../codec/arrays.ts";
import { type BitReader, BitWriter } from "../codec/bits.ts";
import { SECTION_BITS } from "../page/resolver.ts";
import { DictionaryWriter } from "../segment/dictionary.ts";
import { Lexicon, Spelling } from "../text/lexicon.ts";
import { orderKeys } from "../text/ordering.ts";
import { Scanner, TOKEN_SIZE } from "../text/scanner.ts";
import { authority } from "./citation.ts";
import { invert, type LinkGraph } from "./graph.ts";

/** A page keeps its weightiest labels. */
const LABELS_PER_PAGE = 1000;
const LABEL_WORDS = 24;

/** A label's weight is stored as a power of two; level 8 is one link from a page of authority 1. */
export function weightOfLevel(level: number): number {
  return 2 ** (level - 8);
}

function levelOf(weight: number): number {
  return Math.max(0, Math.min(15, Math.round(Math.log2(weight)) + 8));
}

interface Label {
  text: string;
  section: number;
  level: number;
}

export const LABEL_SIZE = 5;
export const LabelField = { page: 0, number: 1, words: 2, level: 3, section: 4 } as const;

export function writeAnchors(
  graph: LinkGraph,
  ranks: Float64Array,
  languages: readonly string[],
): { dictionary: DictionaryWriter; postings: Uint8Array } {
  const lexicon = new Lexicon();
  const scanner = new Scanner();
  const labels = new IntList();
  /** A term and a label, for each word of each label. */
  const uses = new IntList();
  for (const [page, own] of labelsOfPages(graph, ranks)) {
    lexicon.setLanguage(languages[page]);
    for (const [number, { text, section, level }] of own.entries()) {
      scanner.scan(text);
      if (scanner.length === 0 || scanner.length > LABEL_WORDS) continue;
      const label = labels.length;
      for (const value of [page, number, scanner.length, level, section]) labels.push(value);
      for (let at = 0; at < scanner.tokens.length; at += TOKEN_SIZE) {
        const spelling = lexicon.find(text, scanner.tokens.values, at);
        uses.push(lexicon.spellings[spelling + Spelling.term]);
        uses.push(label);
      }
    }
  }
  const { keys, ranks: numbers } = orderKeys(lexicon.keys);
  const lists = keys.map((): number[] => []);
  for (let at = 0; at < uses.length; at += 2) {
    const list = lists[numbers[uses.values[at]]];
    if (list.at(-1) !== uses.values[at + 1]) list.push(uses.values[at + 1]);
  }
  const bits = new BitWriter();
  const dictionary = new DictionaryWriter();
  for (const [n, list] of lists.entries()) {
    if (list.length === 0) continue;
    writeList(bits, list, labels.values);
    dictionary.add(keys[n], list.length, bits.position, 0);
  }
  return { dictionary, postings: bits.finish() };
}

/** Each page's labels, weightiest first. A label weighs the authority of the pages that use it. */
function* labelsOfPages(graph: LinkGraph, ranks: Float64Array): Generator<[number, Label[]]> {
  const { starts, edges, sources } = invert(graph);
  const [, sections, texts] = graph.anchors.columns;
  const weights = new Map<number, number>();
  for (let page = 0; page < ranks.length; page++) {
    weights.clear();
    for (let at = starts[page]; at < starts[page + 1]; at++) {
      const anchor = graph.edgeAnchors[edges[at]];
      const key = texts.values[anchor] * 2 ** SECTION_BITS + sections.values[anchor];
      weights.set(key, (weights.get(key) ?? 0) + graph.worth[edges[at]] * Math.sqrt(authority(ranks[sources[at]])));
    }
    const labels = Array.from(weights, ([key, weight]) => ({
      text: graph.anchors.texts.values[Math.floor(key / 2 ** SECTION_BITS)],
      section: key % 2 ** SECTION_BITS,
      level: levelOf(weight),
    }));
    labels.sort((a, b) => b.level - a.level || a.section - b.section || (a.text < b.text ? -1 : 1));
    yield [page, labels.slice(0, LABELS_PER_PAGE)];
  }
}

function writeList(bits: BitWriter, list: readonly number[], labels: Int32Array): void {
  let page = 0;
  for (const at of list) {
    bits.gamma(labels[at + LabelField.page] - page + 1);
    page = labels[at + LabelField.page];
    bits.gamma(labels[at + LabelField.number] + 1);
    bits.gamma(labels[at + LabelField.words]);
    bits.write(labels[at + LabelField.level], 4);
    const section = labels[at + LabelField.section];
    if (section === 0) bits.write(0, 1);
    else bits.write(section * 2 + 1, SECTION_BITS + 1);
  }
}

/** `LABEL_SIZE` integers for each of a list's labels. */
export function readLabelList(bits: BitReader, count: number): Int32Array {
  const labels = new Int32Array(count * LABEL_SIZE);
  for (let at = 0, page = 0; at < labels.length; at += LABEL_SIZE) {
    page += bits.gamma() - 1;
    labels[at + LabelField.page] = page;
    labels[at + LabelField.number] = bits.gamma() - 1;
    labels[at + LabelField.words] = bits.gamma();
    labels[at + LabelField.level] = bits.read(4);
    if (bits.read(1) === 1) labels[at + LabelField.section] = bits.read(SECTION_BITS);
  }
  return labels;
}
