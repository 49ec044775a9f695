/**
 * A sorted, prefix-coded dictionary in compressed blocks, of which only a small index stays in memory.
 *
 *   index  zstd(texts: each block's first key; for each block: varint bytes, bits of postings, bits of positions)
 *   block  bytes: gamma(entries), then Golomb codes for each: length shared with the last key, length of the rest,
 *                 documents, bits of postings, bits of positions; then zstd(the rests, joined, in UTF-8)
 *
 * Terms are filed under their stems, so a form that is spelt unlike its stem (went, málaga) cannot be found
 * by its own letters. It gets a second, empty entry, a pointer: its folded form, U+0001, and its key.
 */
import { IntList, lastAtMost, startsOf } from "../codec/arrays.ts";
import { type Awaitable, after } from "../codec/awaitable.ts";
import { BitReader, BitWriter } from "../codec/bits.ts";
import { ByteReader, ByteWriter, fromUtf8, toUtf8 } from "../codec/bytes.ts";
import { compress, decompress } from "../codec/compression.ts";
import type { Section } from "../storage/sections.ts";
import { fold } from "../text/forms.ts";
import { parseTerm, tagOf } from "../text/terms.ts";

export const POINTER = "\u0001";
const BLOCK_ENTRIES = 192;

export interface Entry {
  key: string;
  /** Postings in the list, those of deleted pages included; 0 for a pointer. */
  count: number;
  /** Where the term's lists lie in the two bit streams. */
  postingsFrom: number;
  postingsTo: number;
  positionsFrom: number;
  positionsTo: number;
}

export class DictionaryWriter {
  private readonly tags = new Map<number, string>();
  private readonly keys: string[] = [];
  /** For each key, its count and the ends of its two lists. A merge adds millions, so they are not objects. */
  private readonly numbers = new IntList();
  private readonly pointers: string[] = [];

  /** Keys come in order, each with the ends of its lists. */
  add(key: string, count: number, postingsTo: number, positionsTo: number): void {
    this.keys.push(key);
    this.numbers.push(count);
    this.numbers.push(postingsTo);
    this.numbers.push(positionsTo);
    const tag = tagOf(key);
    if (!this.tags.has(tag)) this.tags.set(tag, parseTerm(key).language);
    if (!/[=\u0080-\uffff]/.test(key)) return;
    const { stem, form } = parseTerm(key);
    const folded = fold(form);
    if (folded !== form || !folded.startsWith(stem)) this.pointers.push(folded + POINTER + key);
  }

  /** The languages whose stemmers filed the keys. */
  get stemmers(): string[] {
    return [...new Set(this.tags.values())].sort();
  }

  finish(): { dictionaryIndex: Uint8Array; dictionary: Uint8Array } {
    const blocks = new ByteWriter();
    const firstKeys: string[] = [];
    const sizes: number[] = [];
    for (const block of this.blocks()) {
      const bytes = encodeBlock(block);
      blocks.raw(bytes);
      firstKeys.push(block[0].key);
      sizes.push(
        bytes.length,
        block.reduce((sum, entry) => sum + entry.postingsTo - entry.postingsFrom, 0),
        block.reduce((sum, entry) => sum + entry.positionsTo - entry.positionsFrom, 0),
      );
    }
    const index = new ByteWriter();
    // Keys hold NUL, which parts the strings of `texts`; no key holds a line end.
    index.texts(firstKeys.map((key) => key.replace("\0", "\n")));
    index.varints(sizes);
    return { dictionaryIndex: compress(index.finish()), dictionary: blocks.finish() };
  }

  /** The entries and the pointers between them, a block at a time. */
  private *blocks(): Generator<Entry[]> {
    const { keys } = this;
    const { values } = this.numbers;
    const pointers = this.pointers.toSorted();
    let [nextKey, nextPointer, postingsTo, positionsTo] = [0, 0, 0, 0];
    for (let left = keys.length + pointers.length; left > 0; left -= BLOCK_ENTRIES) {
      const block: Entry[] = [];
      while (block.length < Math.min(left, BLOCK_ENTRIES)) {
        const entry = {
          key: "",
          count: 0,
          postingsFrom: postingsTo,
          postingsTo,
          positionsFrom: positionsTo,
          positionsTo,
        };
        if (nextKey === keys.length || (nextPointer < pointers.length && pointers[nextPointer] < keys[nextKey]))
          entry.key = pointers[nextPointer++];
        else {
          entry.count = values[nextKey * 3];
          entry.postingsTo = postingsTo = values[nextKey * 3 + 1];
          entry.positionsTo = positionsTo = values[nextKey * 3 + 2];
          entry.key = keys[nextKey++];
        }
        block.push(entry);
      }
      yield block;
    }
  }
}

/** The Golomb parameters of a block's columns. Those of the two lengths grow with the list's count. */
const SHARED_K = 2;
const REST_K = 2;
const LENGTH_K = 3;

function lengthParameter(count: number): number {
  return Math.min(20, LENGTH_K + 32 - Math.clz32(count));
}

function encodeBlock(entries: readonly Entry[]): Uint8Array {
  const bits = new BitWriter();
  let rests = "";
  bits.gamma(entries.length);
  for (const [i, { key, count, postingsFrom, postingsTo, positionsFrom, positionsTo }] of entries.entries()) {
    const shared = i === 0 ? 0 : sharedLength(entries[i - 1].key, key);
    rests += key.slice(shared);
    bits.golomb(shared, SHARED_K);
    bits.golomb(key.length - shared, REST_K);
    bits.golomb(count, 1);
    bits.golomb(postingsTo - postingsFrom, lengthParameter(count));
    bits.golomb(positionsTo - positionsFrom, lengthParameter(count));
  }
  const bytes = new ByteWriter();
  bytes.bytes(bits.finish());
  bytes.raw(compress(toUtf8(rests)));
  return bytes.finish();
}

function sharedLength(a: string, b: string): number {
  const most = Math.min(a.length, b.length);
  let length = 0;
  while (length < most && a.charCodeAt(length) === b.charCodeAt(length)) length++;
  // Half a surrogate pair would not survive UTF-8.
  return length > 0 && (a.charCodeAt(length - 1) & 0xfc00) === 0xd800 ? length - 1 : length;
}

interface OpenBlock {
  block: number;
  count: number;
  columns: Int32Array;
  rests: string;
}

/** `columns` has room for five integers for each entry, and is overwritten. */
function openBlock(block: number, encoded: Uint8Array, columns: Int32Array): OpenBlock {
  const bytes = new ByteReader(encoded);
  const bits = new BitReader(bytes.bytes());
  const count = bits.gamma();
  if (count > BLOCK_ENTRIES) throw new RangeError("Too many entries in a block");

  for (let i = 0; i < count; i++) {
    columns[i] = bits.golomb(SHARED_K);
    columns[count + i] = bits.golomb(REST_K);
    columns[count * 2 + i] = bits.golomb(1);
    const k = lengthParameter(columns[count * 2 + i]);
    columns[count * 3 + i] = bits.golomb(k);
    columns[count * 4 + i] = bits.golomb(k);
  }
  return { block, count, columns, rests: fromUtf8(decompress(encoded.subarray(bytes.position))) };
}

export class Dictionary {
  /** A word's stem and its pointers mostly lie in one block. */
  private open: OpenBlock | undefined;
  private readonly columns = new Int32Array(BLOCK_ENTRIES * 5);
  private readonly section: Section;
  private readonly firstKeys: string[];
  private readonly byteStarts: Uint32Array;
  private readonly postingsStarts: Uint32Array;
  private readonly positionsStarts: Uint32Array;

  constructor(index: Uint8Array, section: Section) {
    const bytes = new ByteReader(decompress(index));
    this.section = section;
    this.firstKeys = bytes.texts().map((key) => key.replace("\n", "\0"));
    const sizes = bytes.varints(this.firstKeys.length * 3);
    const column = (n: number): Uint32Array => startsOf(sizes.filter((_, i) => i % 3 === n));
    this.byteStarts = column(0);
    this.postingsStarts = column(1);
    this.positionsStarts = column(2);
  }

  /** Every entry but the pointers, in order. Only one block of them is decoded at a time. */
  async terms(): Promise<Iterator<Entry, undefined>> {
    return this.termsIn(await this.section.read());
  }

  private *termsIn(bytes: Uint8Array): Generator<Entry, undefined> {
    for (let block = 0; block < this.firstKeys.length; block++) {
      const entries: Entry[] = [];
      this.walk(this.openAt(block, bytes, 0), "", (entry) => entry.count > 0 && entries.push(entry));
      yield* entries;
    }
  }

  /** Visits the entries whose keys start with `prefix`, in order. */
  each(prefix: string, visit: (entry: Entry) => void): Awaitable<void> {
    const { firstKeys, byteStarts } = this;
    const first = Math.max(0, lastAtMost(firstKeys, prefix));
    let end = Math.min(first + 1, firstKeys.length);
    while (end < firstKeys.length && firstKeys[end].startsWith(prefix)) end++;
    if (this.open?.block === first && end === first + 1) return this.walk(this.open, prefix, visit);
    const start = byteStarts[first];
    return after(this.section.read(start, byteStarts[end]), (bytes) => {
      for (let block = first; block < end; block++) {
        this.walk(this.openAt(block, bytes, start), prefix, visit);
      }
    });
  }

  /** `bytes` are those of the section from `start` on. */
  private openAt(block: number, bytes: Uint8Array, start: number): OpenBlock {
    const frame = bytes.subarray(this.byteStarts[block] - start, this.byteStarts[block + 1] - start);
    // A block that fails to open has already overwritten the last one's columns.
    this.open = undefined;
    this.open = openBlock(block, frame, this.columns);
    return this.open;
  }

  private walk({ block, count, columns, rests }: OpenBlock, prefix: string, visit: (entry: Entry) => void): void {
    let key = "";
    let at = 0;
    // How much of `prefix` the current key starts with. Until that is all of it, no key needs building.
    let matched = 0;
    let postingsTo = this.postingsStarts[block];
    let positionsTo = this.positionsStarts[block];
    for (let i = 0; i < count; i++) {
      const shared = columns[i];
      const end = at + columns[count + i];
      const postingsFrom = postingsTo;
      const positionsFrom = positionsTo;
      postingsTo += columns[count * 3 + i];
      positionsTo += columns[count * 4 + i];
      // A key that leaves the prefix sooner than the last did lies past it. Half a surrogate pair is never shared.
      if (shared < matched - 1) return;
      if (shared <= matched) {
        matched = shared;
        while (matched < prefix.length && at < end && rests.charCodeAt(at) === prefix.charCodeAt(matched)) {
          at++;
          matched++;
        }
        if (matched === prefix.length) key = prefix + rests.slice(at, end);
      } else if (matched === prefix.length) key = key.slice(0, shared) + rests.slice(at, end);
      if (matched === prefix.length)
        visit({ key, count: columns[count * 2 + i], postingsFrom, postingsTo, positionsFrom, positionsTo });
      at = end;
    }
  }
}
