/**
 * The outgoing links of a segment's pages. An anchor is a distinct target, section and text; pages name anchors.
 *
 *   zstd(varint count, floats: the targets' keys; texts; varint count of anchors;
 *        three columns of varints: target, section, text;
 *        for each page: varint count, then the gaps between its sorted edges)
 *   edge  2 × anchor, plus 1 for a link in the margins
 *
 * A text's number is 0 for the next unused text, which most anchors have, or else its index plus 1.
 */
import { IntList } from "../codec/arrays.ts";
import { ByteReader, ByteWriter } from "../codec/bytes.ts";
import { compress, decompress } from "../codec/compression.ts";
import { scramble } from "../codec/hash.ts";
import { Numbering } from "../codec/maps.ts";
import type { Link } from "../page/page.ts";

export interface LinkTable {
  targets: Float64Array;
  texts: string[];
  anchorTargets: Uint32Array;
  anchorSections: Uint32Array;
  anchorTexts: Uint32Array;
  /** Page n has the edges from `starts[n]` to `starts[n + 1]`. */
  starts: Uint32Array;
  edges: Int32Array;
}

/** Numbers the distinct anchors of any number of pages. */
export class Anchors {
  readonly targets = new Numbering<number>();
  readonly texts = new Numbering<string>();
  /** Target, section and text of each anchor. */
  readonly columns = [new IntList(), new IntList(), new IntList()] as const;
  /** A hash table of anchors, each plus 1. */
  private slots = new Int32Array(256);

  numberOf(targetKey: number, section: number, label: string): number {
    return this.anchorOf(this.targets.numberOf(targetKey), section, this.texts.numberOf(label));
  }

  private anchorOf(target: number, section: number, text: number): number {
    const slot = this.slotOf(target, section, text);
    if (this.slots[slot] !== 0) return this.slots[slot] - 1;
    const [targets, sections, texts] = this.columns;
    targets.push(target);
    sections.push(section);
    texts.push(text);
    this.slots[slot] = targets.length;
    if (targets.length * 2 > this.slots.length) {
      this.slots = new Int32Array(this.slots.length * 2);
      for (let n = 0; n < targets.length; n++)
        this.slots[this.slotOf(targets.values[n], sections.values[n], texts.values[n])] = n + 1;
    }
    return targets.length - 1;
  }

  private slotOf(target: number, section: number, text: number): number {
    const { slots, columns } = this;
    const mask = slots.length - 1;
    for (let slot = scramble(scramble(scramble(target) ^ text) ^ section) & mask; ; slot = (slot + 1) & mask) {
      const n = slots[slot] - 1;
      if (
        n < 0 ||
        (columns[0].values[n] === target && columns[1].values[n] === section && columns[2].values[n] === text)
      )
        return slot;
    }
  }

  /** A function that gives an edge of `table` with its anchor numbered here. */
  adopt(table: LinkTable): (edge: number) => number {
    const numbers = new Int32Array(table.anchorTargets.length).fill(-1);
    return (edge) => {
      const anchor = edge >> 1;
      if (numbers[anchor] < 0) {
        const target = table.targets[table.anchorTargets[anchor]];
        numbers[anchor] = this.numberOf(target, table.anchorSections[anchor], table.texts[table.anchorTexts[anchor]]);
      }
      return numbers[anchor] * 2 + (edge & 1);
    };
  }
}

export class LinksWriter {
  readonly anchors = new Anchors();
  private readonly pages = new ByteWriter();

  add(links: readonly Link[]): void {
    const edges = new Int32Array(links.length);
    for (const [i, link] of links.entries())
      edges[i] = this.anchors.numberOf(link.target, link.section, link.text) * 2 + Number(link.margin);
    this.addEdges(edges);
  }

  /** Overwrites `edges`. */
  addEdges(edges: Int32Array): void {
    let count = 0;
    for (const edge of edges.sort()) if (count === 0 || edge !== edges[count - 1]) edges[count++] = edge;
    this.pages.varint(count);
    for (let i = 0; i < count; i++) this.pages.varint(edges[i] - (i === 0 ? 0 : edges[i - 1]));
  }

  finish(): Uint8Array {
    const { targets, texts, columns } = this.anchors;
    const bytes = new ByteWriter();
    bytes.varint(targets.values.length);
    bytes.floats(targets.values);
    bytes.texts(texts.values);
    bytes.varint(columns[0].length);
    bytes.varints(columns[0].view());
    bytes.varints(columns[1].view());
    let unused = 0;
    for (const text of columns[2].view()) {
      bytes.varint(text === unused ? 0 : text + 1);
      if (text === unused) unused++;
    }
    bytes.raw(this.pages.finish());
    return compress(bytes.finish());
  }
}

export function readLinks(frame: Uint8Array, pages: number): LinkTable {
  const bytes = new ByteReader(decompress(frame));
  const targets = bytes.floats(bytes.count());
  const texts = bytes.texts();
  const anchors = bytes.count();
  const anchorTargets = bytes.varints(anchors);
  const anchorSections = bytes.varints(anchors);
  let unused = 0;
  const anchorTexts = bytes.varints(anchors).map((text) => (text === 0 ? unused++ : text - 1));
  const starts = new Uint32Array(pages + 1);
  const edges = new IntList();
  for (let page = 0; page < pages; page++) {
    for (let left = bytes.count(), edge = 0; left > 0; left--) {
      edge += bytes.varint();
      if (edge >= anchors * 2) throw new RangeError("Edge past the last anchor");
      edges.push(edge);
    }
    starts[page + 1] = edges.length;
  }
  if (anchorTargets.some((target) => target >= targets.length) || anchorTexts.some((text) => text >= texts.length)) {
    throw new RangeError("Anchor past its tables");
  }
  return { targets, texts, anchorTargets, anchorSections, anchorTexts, starts, edges: edges.view() };
}

export function edgesOf(table: LinkTable, page: number): Int32Array {
  return table.edges.subarray(table.starts[page], table.starts[page + 1]);
}

export function linksOf(table: LinkTable, page: number): Link[] {
  return Array.from(edgesOf(table, page), (edge) => ({
    target: table.targets[table.anchorTargets[edge >> 1]],
    section: table.anchorSections[edge >> 1],
    text: table.texts[table.anchorTexts[edge >> 1]],
    margin: (edge & 1) === 1,
  }));
}
