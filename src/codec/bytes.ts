/**
 * Byte streams.
 *
 *   varint  seven bits a byte, low bits first; the top bit says that more follow
 *   float   IEEE 754 double, little-endian
 *   bytes   varint length, then the bytes
 *   text    as bytes, in UTF-8
 *
 * Reading past the end throws a RangeError.
 */
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export function toUtf8(text: string): Uint8Array {
  return encoder.encode(text);
}

export function fromUtf8(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export class ByteWriter {
  length = 0;
  private buffer = new Uint8Array(1 << 10);
  private view = new DataView(this.buffer.buffer);

  varint(value: number): void {
    this.reserve(8);
    let rest = value;
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.buffer[this.length++] = (rest & 0x7f) | 0x80;
    this.buffer[this.length++] = rest;
  }

  varints(values: Iterable<number>): void {
    for (const value of values) this.varint(value);
  }

  floats(values: Iterable<number>): void {
    for (const value of values) {
      this.reserve(8);
      this.view.setFloat64(this.length, value, true);
      this.length += 8;
    }
  }

  raw(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
  }

  bytes(bytes: Uint8Array): void {
    this.varint(bytes.length);
    this.raw(bytes);
  }

  text(text: string): void {
    this.bytes(toUtf8(text));
  }

  /** Strings that hold no NUL, as their count and one text. */
  texts(texts: readonly string[]): void {
    this.varint(texts.length);
    this.text(texts.join("\0"));
  }

  /** The bytes written so far. They are overwritten once the writer is emptied and used again. */
  finish(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  private reserve(more: number): void {
    if (this.length + more <= this.buffer.length) return;
    const larger = new Uint8Array((this.length + more) * 2);
    larger.set(this.buffer);
    this.buffer = larger;
    this.view = new DataView(larger.buffer);
  }
}

export class ByteReader {
  position = 0;
  private readonly buffer: Uint8Array;

  constructor(bytes: Uint8Array) {
    this.buffer = bytes;
  }

  get done(): boolean {
    return this.position >= this.buffer.length;
  }

  varint(): number {
    let value = 0;
    for (let scale = 1; this.position < this.buffer.length && scale < 2 ** 56; scale *= 0x80) {
      const byte = this.buffer[this.position++];
      if (byte < 0x80) return value + byte * scale;
      value += (byte & 0x7f) * scale;
    }
    throw new RangeError("Unfinished varint");
  }

  /** A count of items that each take at least a byte, so that a lie cannot force a large allocation. */
  count(): number {
    return this.within(this.varint());
  }

  varints(count: number): Uint32Array {
    const values = new Uint32Array(this.within(count));
    const { buffer } = this;
    for (let i = 0; i < count; i++) values[i] = buffer[this.position] < 0x80 ? buffer[this.position++] : this.varint();
    return values;
  }

  floats(count: number): Float64Array {
    return new Float64Array(new Uint8Array(this.raw(count * 8)).buffer);
  }

  raw(length: number): Uint8Array {
    this.position += this.within(length);
    return this.buffer.subarray(this.position - length, this.position);
  }

  rest(): Uint8Array {
    return this.raw(this.buffer.length - this.position);
  }

  bytes(): Uint8Array {
    return this.raw(this.varint());
  }

  text(): string {
    return fromUtf8(this.bytes());
  }

  texts(): string[] {
    const count = this.varint();
    const text = this.text();
    const texts = count === 0 ? [] : text.split("\0");
    if (texts.length !== count) throw new RangeError("Wrong number of strings");
    return texts;
  }

  /** What `texts` would decode. */
  joinedTexts(): Uint8Array {
    this.varint();
    return this.bytes();
  }

  private within(length: number): number {
    if (length > this.buffer.length - this.position) throw new RangeError("Length past the end");
    return length;
  }
}

/** The offset of the `n`th of the NUL-separated strings, counting from the one at `from`. */
function offsetOf(bytes: Uint8Array, n: number, from = 0): number {
  const view = viewOf(bytes);
  let at = from;
  let left = n;
  // Four bytes at a time, for as long as they cannot hold the last NUL. `zeros` has the low bit of each byte that is one.
  for (; left > 4 && at + 4 <= bytes.length; at += 4) {
    const word = view.getInt32(at, true);
    const zeros = (~(((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) >>> 7) & 0x01010101;
    left -= Math.imul(zeros, 0x01010101) >>> 24;
  }
  for (; left > 0; left--) {
    if (at > bytes.length) throw new RangeError("Too few strings");
    at = bytes.indexOf(0, at) + 1 || bytes.length + 1;
  }
  return at;
}

/** A few of the strings that `ByteWriter.texts` has joined, without decoding the others. */
export function stringsAt(bytes: Uint8Array, first: number, count: number): string[] {
  const from = offsetOf(bytes, first);
  return fromUtf8(bytes.subarray(from, offsetOf(bytes, count, from) - 1)).split("\0");
}
