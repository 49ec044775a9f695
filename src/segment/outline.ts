/**
 * A page's outline lays its structure over its word positions. Each is a bit stream of whole bytes:
 *
 *   gamma(names + 1), then for each name: kind (3 bits), gamma(start − previous start + 1), gamma(length)
 *   gamma(sentences + 1), then for each: rice(2 × (start − previous start), plus 1 if it opens a block)
 *
 * Names come first because most queries need nothing else.
 */
import { IntList } from "../codec/arrays.ts";
import { BitReader, type BitWriter, riceParameter } from "../codec/bits.ts";

/** A name is a run of words that says what a page or a part of it is about. */
export const NameKind = { title: 0, headline: 1, heading: 2, definition: 3, entry: 4 } as const;

/** `names` holds kind, start and length for each; `sentences` holds 2 × start, plus 1 at a block's start. */
export function writeOutline(bits: BitWriter, names: Int32Array, sentences: Int32Array, range: number): void {
  bits.gamma(names.length / 3 + 1);
  for (let at = 0, previous = 0; at < names.length; at += 3) {
    bits.write(names[at], 3);
    bits.gamma(names[at + 1] - previous + 1);
    bits.gamma(names[at + 2]);
    previous = names[at + 1];
  }
  bits.gamma(sentences.length + 1);
  const k = riceParameter(range, sentences.length);
  let previous = 0;
  for (const sentence of sentences) {
    bits.rice(sentence - previous * 2, k + 1);
    previous = sentence >> 1;
  }
  bits.position = (bits.position + 7) & ~7;
}

export class Outline {
  readonly nameKinds: number[] = [];
  readonly nameStarts: number[] = [];
  readonly nameLengths: number[] = [];
  private readonly bits: BitReader;
  private readonly range: number;
  private readonly sentencesAt: number;
  private lists: { sentences: number[]; blocks: number[] } | undefined;

  constructor(bytes: Uint8Array, range: number) {
    const bits = new BitReader(bytes);
    for (let left = bits.gamma() - 1, start = 0; left > 0; left--) {
      this.nameKinds.push(bits.read(3));
      start += bits.gamma() - 1;
      this.nameStarts.push(start);
      this.nameLengths.push(bits.gamma());
    }
    this.bits = bits;
    this.range = range;
    this.sentencesAt = bits.position;
  }

  /** The first position of each sentence. */
  get sentences(): readonly number[] {
    return this.readLists().sentences;
  }

  /** The first position of each of the stored page's blocks, and last that of the URL's words. */
  get blocks(): readonly number[] {
    return this.readLists().blocks;
  }

  /** Fills `into` with 2 × start, plus 1 at a block's start, for the sentences up to the first that starts past `until`. */
  readSentences(into: IntList, until: number): void {
    const { bits } = this;
    bits.position = this.sentencesAt;
    const count = bits.gamma() - 1;
    const k = riceParameter(this.range, count);
    into.length = 0;
    for (let i = 0, start = 0; i < count && start <= until; i++) {
      const code = bits.rice(k + 1);
      start += code >> 1;
      into.push(start * 2 + (code & 1));
    }
  }

  private readLists(): { sentences: number[]; blocks: number[] } {
    if (this.lists) return this.lists;
    this.readSentences(scratch, this.range);
    this.lists = { sentences: [], blocks: [] };
    for (let i = 0; i < scratch.length; i++) {
      this.lists.sentences.push(scratch.values[i] >> 1);
      if (scratch.values[i] & 1) this.lists.blocks.push(scratch.values[i] >> 1);
    }
    return this.lists;
  }
}

const scratch = new IntList();
