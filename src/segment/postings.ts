/**
 * A term has one list in each of two bit streams, so that ranking can leave the positions unread.
 *
 * postings   1 if any posting has a zone; then for each document:
 *              before every GROUP-th but the first: gamma(bits of positions in the last group + 1), the skip data
 *              golomb(gap from the last document − 1), gamma(count)
 *              if the list has zones: 1 for the same zones as the last posting, or 0 and gamma(zones + 1)
 * positions  for each document, the gaps between its positions as Rice codes pulled apart:
 *              the low bits of them all, then their unary parts; nothing for a chain or a pair
 *
 * Related pages lie together, so the Golomb parameter follows the width of the recent gaps.
 * A document's Rice parameter depends only on its own length and count. So a merge copies positions
 * without decoding them, and a reader passes a document by counting ones.
 */
import type { IntList } from "../codec/arrays.ts";
import { type BitReader, BitWriter, riceParameter } from "../codec/bits.ts";
import type { Entry } from "./dictionary.ts";

/** A term's decoded postings, in the columns of `readPostings`. */
export interface PostingList {
  entry: Entry;
  columns: Int32Array;
}

export const GROUP = 32;

/** Widths are kept in quarters of a bit. */
function firstWidth(docCount: number, count: number): number {
  return riceParameter(docCount, count) * 4 + 4;
}

function nextWidth(width: number, gap: number): number {
  return (width + (31 - Math.clz32(gap + 1)) * 4) >> 1;
}

function parameterOf(width: number): number {
  return width < 4 ? 0 : (width >> 2) - 1;
}

export class PostingsWriter {
  readonly postings = new BitWriter();
  readonly positions = new BitWriter();
  private readonly docCount: number;
  private width = 0;
  private hasZones = false;
  private written = 0;
  private lastDoc = -1;
  private lastZones = 0;
  private groupStart = 0;

  constructor(docCount: number) {
    this.docCount = docCount;
  }

  begin(count: number, hasZones: boolean): void {
    this.width = firstWidth(this.docCount, count);
    this.hasZones = hasZones;
    this.written = this.lastZones = 0;
    this.lastDoc = -1;
    this.groupStart = this.positions.position;
    this.postings.write(Number(hasZones), 1);
  }

  /** The document's positions must be written next. */
  add(doc: number, count: number, zones: number): void {
    const { postings } = this;
    if (this.written > 0 && this.written % GROUP === 0) {
      postings.gamma(this.positions.position - this.groupStart + 1);
      this.groupStart = this.positions.position;
    }
    this.written++;
    const gap = doc - this.lastDoc - 1;
    postings.golomb(gap, parameterOf(this.width));
    this.width = nextWidth(this.width, gap);
    postings.gamma(count);
    this.lastDoc = doc;
    if (!this.hasZones) return;
    postings.write(Number(zones === this.lastZones), 1);
    if (zones !== this.lastZones) postings.gamma(zones + 1);
    this.lastZones = zones;
  }

  writePositions(values: Int32Array, from: number, to: number, range: number): void {
    const { positions } = this;
    const k = riceParameter(range, to - from);
    const mask = (1 << k) - 1;
    for (let i = from, last = 0; i < to; last = values[i++]) positions.write((values[i] - last) & mask, k);
    for (let i = from, last = 0; i < to; last = values[i++]) positions.unary((values[i] - last) >>> k);
  }
}

/** Integers that `readPostings` needs for a list of `count` documents. */
export function postingsSize(count: number): number {
  return count * 3 + Math.ceil(count / GROUP);
}

/**
 * Decodes a list into four columns of `into`: the documents, their counts, their zones,
 * and for each group the bit at which its positions start, counted from the list's first.
 */
export function readPostings(bits: BitReader, count: number, docCount: number, into: Int32Array): void {
  let width = firstWidth(docCount, count);
  const hasZones = bits.read(1) === 1;
  let doc = -1;
  let zones = 0;
  let group = count * 3;
  into[group] = 0;
  for (let i = 0; i < count; i++) {
    if (i > 0 && i % GROUP === 0) {
      into[group + 1] = into[group] + bits.gamma() - 1;
      group++;
    }
    const gap = bits.golomb(parameterOf(width));
    width = nextWidth(width, gap);
    doc += gap + 1;
    into[i] = doc;
    into[count + i] = bits.gamma();
    if (hasZones && bits.read(1) === 0) zones = bits.gamma() - 1;
    into[count * 2 + i] = zones;
  }
  if (doc < 0 || doc >= docCount) throw new RangeError("Posting past the last document");
}

export function skipPositions(bits: BitReader, count: number, range: number): void {
  bits.position += count * riceParameter(range, count);
  bits.skipUnary(count);
}

export function readPositions(bits: BitReader, count: number, range: number, into: IntList): void {
  into.length = 0;
  into.reserve(count);
  bits.riceSums(count, riceParameter(range, count), into.values);
  into.length = count;
}
