/**
 * A page's outline lays its structure over its word positions. Each is a bit stream of whole bytes:
 *
 *   gamma(names + 1), then for each name: kind (3 bits), gamma(start − previous start + 1), gamma(length)
 *   gamma(sentences + 1), then for each: rice(2 × (start − previous start), plus 1 if it opens a block)
 *
 * Names come first because most queries need nothing else.
 */
import { IntList } from "../codec/arrays.ts";
import { type BitReader, type BitWriter, riceParameter } from "../codec/bits.ts";

/** A name is a run of words that says what a page or a part of it is about. */
export const NameKind = { title: 0, headline: 1, heading: 2, definition: 3, entry: 4 } as const;

export const NAME_SIZE = 3;
export const NameField = { kind: 0, start: 1, length: 2 } as const;

/** `names` holds `NAME_SIZE` integers for each; `sentences` holds 2 × start, plus 1 at a block's start. */
export function writeOutline(bits: BitWriter, names: Int32Array, sentences: Int32Array, range: number): void {
  bits.gamma(names.length / NAME_SIZE + 1);
  for (let at = 0, previous = 0; at < names.length; at += NAME_SIZE) {
    bits.write(names[at + NameField.kind], 3);
    bits.gamma(names[at + NameField.start] - previous + 1);
    bits.gamma(names[at + NameField.length]);
    previous = names[at + NameField.start];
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

const names = new IntList();

export class Outline {
  private readonly bits: BitReader;
  private readonly range: number;
  private readonly namesAt: number;
  private sentencesAt = -1;

  constructor(bits: BitReader, range: number) {
    this.bits = bits;
    this.range = range;
    this.namesAt = bits.position;
  }

  /** As `writeOutline` takes them. The list lasts until the next call on any outline. */
  names(): IntList {
    const { bits } = this;
    bits.position = this.namesAt;
    names.length = 0;
    for (let left = bits.gamma() - 1, start = 0; left > 0; left--) {
      names.push(bits.read(3));
      start += bits.gamma() - 1;
      names.push(start);
      names.push(bits.gamma());
    }
    this.sentencesAt = bits.position;
    return names;
  }

  /** The cursor lasts until the next call on this outline. */
  sentences(): SentenceCursor {
    if (this.sentencesAt < 0) this.names();
    this.bits.position = this.sentencesAt;
    return new SentenceCursor(this.bits, this.range);
  }
}

/** Past any position, and small enough that engines keep it as an integer. */
export const NO_POSITION = 2 ** 29;

/** Walks a page's sentences, decoding no further than it is asked to go. */
export class SentenceCursor {
  /** The current sentence's first position, and the next one's. */
  start = 0;
  end = 0;
  /** The number of the stored block that holds it, and that block's first position. The URL's words are one block more. */
  block = -1;
  blockStart = 0;
  private readonly bits: BitReader;
  private readonly k: number;
  private left: number;
  private nextOpensBlock = false;

  constructor(bits: BitReader, range: number) {
    this.bits = bits;
    this.left = bits.gamma() - 1;
    this.k = riceParameter(range, this.left) + 1;
  }

  /** Moves on to the sentence that holds `position`. */
  seek(position: number): this {
    while (this.end <= position && this.left >= 0) {
      this.start = this.end;
      if (this.nextOpensBlock) {
        this.block++;
        this.blockStart = this.start;
      }
      const code = this.left-- > 0 ? this.bits.rice(this.k) : -1;
      this.end = code < 0 ? NO_POSITION : this.start + (code >> 1);
      this.nextOpensBlock = (code & 1) === 1;
    }
    return this;
  }
}
