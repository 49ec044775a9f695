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
import { Numbering } from "../codec/maps.ts";
import type { Link } from "../page/page.ts";
import { SECTION_BITS } from "../page/resolver.ts";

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
  /** For each target, its anchors by text and section. */
  private readonly byTarget: Map<number, number>[] = [];

  numberOf(targetKey: number, section: number, label: string): number {
    const target = this.targets.numberOf(targetKey);
    const text = this.texts.numberOf(label);
    if (target === this.byTarget.length) this.byTarget.push(new Map());
    const key = text * 2 ** SECTION_BITS + section;
    let anchor = this.byTarget[target].get(key);
    if (anchor === undefined) {
      anchor = this.columns[0].length;
      this.byTarget[target].set(key, anchor);
      this.columns[0].push(target);
      this.columns[1].push(section);
      this.columns[2].push(text);
    }
    return anchor;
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

  /** Sorts `edges` in place. */
  addEdges(edges: Int32Array): void {
    const distinct = edges.sort().filter((edge, i) => i === 0 || edge !== edges[i - 1]);
    this.pages.varint(distinct.length);
    for (let i = 0; i < distinct.length; i++) this.pages.varint(distinct[i] - (i === 0 ? 0 : distinct[i - 1]));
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
