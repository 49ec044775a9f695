/**
 * Bit streams, least significant bit first.
 *
 *   unary(n)    n zeros, then a one
 *   gamma(n)    for n ≥ 1: unary(width), then the `width` bits below n's top bit
 *   rice(n, k)  unary(n >> k), then the low k bits
 *   golomb(n, k)  exponential Golomb: gamma((n >> k) + 1), then the low k bits
 *
 * Readers load 32 bits at a time, so a stream is followed by `BIT_PADDING` bytes.
 * Reading past the end throws a RangeError.
 */
import { viewOf } from "./bytes.ts";

export const BIT_PADDING = 4;

/** The bits that one unaligned 32-bit load always holds. */
const WINDOW = 24;
const WINDOW_MASK = 0xffffff;

/** The Rice parameter for `count` sorted values spread over `range`. */
export function riceParameter(range: number, count: number): number {
  return Math.min(WINDOW - 1, 31 - Math.clz32((range / (count + 1)) | 1));
}

export class BitWriter {
  position = 0;
  private bytes = new Uint8Array(1 << 12);
  private view = new DataView(this.bytes.buffer);

  /** Writes `width` ≤ 24 bits. */
  write(value: number, width: number): void {
    const at = this.position >>> 3;
    if (at + 8 > this.bytes.length) this.grow(at);
    this.view.setInt32(at, this.bytes[at] | (value << (this.position & 7)), true);
    this.position += width;
  }

  unary(value: number): void {
    this.position += value;
    this.write(1, 1);
  }

  gamma(value: number): void {
    const width = 31 - Math.clz32(value);
    this.unary(width);
    const low = Math.min(width, WINDOW);
    this.write(value & ((1 << low) - 1), low);
    if (width > low) this.write((value ^ (1 << width)) >>> low, width - low);
  }

  rice(value: number, k: number): void {
    this.position += value >>> k;
    this.write(((value & ((1 << k) - 1)) << 1) | 1, k + 1);
  }

  golomb(value: number, k: number): void {
    this.gamma((value >>> k) + 1);
    this.write(value & ((1 << k) - 1), k);
  }

  /** Appends the reader's next `length` bits. */
  copy(reader: BitReader, length: number): void {
    let left = length;
    for (; left > WINDOW; left -= WINDOW) this.write(reader.read(WINDOW), WINDOW);
    this.write(reader.read(left), left);
  }

  finish(): Uint8Array {
    this.write(0, 0);
    return this.bytes.slice(0, ((this.position + 7) >>> 3) + BIT_PADDING);
  }

  private grow(at: number): void {
    const larger = new Uint8Array(at * 2 + 16);
    larger.set(this.bytes);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
  }
}

export class BitReader {
  position: number;
  private readonly view: DataView;

  constructor(bytes: Uint8Array | DataView, position = 0) {
    this.view = bytes instanceof DataView ? bytes : viewOf(bytes);
    this.position = position;
  }

  /** Reads `width` ≤ 24 bits. */
  read(width: number): number {
    const value = this.peek() & ((1 << width) - 1);
    this.position += width;
    return value;
  }

  unary(): number {
    const start = this.position;
    let window = this.peek();
    while (window === 0) {
      this.position += WINDOW;
      window = this.peek();
    }
    this.position += 32 - Math.clz32(window & -window);
    return this.position - start - 1;
  }

  gamma(): number {
    const window = this.peek();
    // Most codes fit one window.
    if ((window & 0xfff) !== 0) {
      const zeros = 31 - Math.clz32(window & -window);
      this.position += zeros * 2 + 1;
      return (1 << zeros) | ((window >>> (zeros + 1)) & ((1 << zeros) - 1));
    }
    const width = this.unary();
    if (width <= WINDOW) return (1 << width) | this.read(width);
    if (width > 30) throw new RangeError("Gamma code too wide");
    return (1 << width) | this.read(WINDOW) | (this.read(width - WINDOW) << WINDOW);
  }

  rice(k: number): number {
    const window = this.peek();
    const high = 31 - Math.clz32(window & -window);
    if (window !== 0 && high + k < WINDOW) {
      this.position += high + 1 + k;
      return (high << k) | ((window >>> (high + 1)) & ((1 << k) - 1));
    }
    return (this.unary() << k) | this.read(k);
  }

  golomb(k: number): number {
    const window = this.peek();
    const zeros = 31 - Math.clz32(window & -window);
    if (window === 0 || zeros * 2 + k >= WINDOW) return ((this.gamma() - 1) << k) | this.read(k);
    this.position += zeros * 2 + 1 + k;
    const rest = window >>> (zeros + 1);
    return (((1 << zeros) + (rest & ((1 << zeros) - 1)) - 1) << k) | ((rest >>> zeros) & ((1 << k) - 1));
  }

  /** The running sums of `count` Rice codes that are pulled apart: the low bits of them all, then their unary parts. */
  riceSums(count: number, k: number, into: Int32Array): void {
    const { view } = this;
    const mask = (1 << k) - 1;
    let low = this.position;
    const highs = low + count * k;
    let lows = 0;
    for (let i = 0, at = highs; i < count; at += WINDOW) {
      let window = (view.getInt32(at >>> 3, true) >>> (at & 7)) & WINDOW_MASK;
      for (; window !== 0 && i < count; window &= window - 1, low += k) {
        const one = at + 31 - Math.clz32(window & -window);
        lows += (view.getInt32(low >>> 3, true) >>> (low & 7)) & mask;
        into[i] = lows + ((one - highs - i++) << k);
        if (i === count) this.position = one + 1;
      }
    }
  }

  /** Passes `count` unary codes by counting ones, a window at a time. */
  skipUnary(count: number): void {
    let left = count;
    while (left > 0) {
      let window = this.peek();
      const ones = countOnes(window);
      if (ones < left) {
        left -= ones;
        this.position += WINDOW;
        continue;
      }
      for (; left > 1; left--) window &= window - 1;
      this.position += 32 - Math.clz32(window & -window);
      return;
    }
  }

  private peek(): number {
    return (this.view.getInt32(this.position >>> 3, true) >>> (this.position & 7)) & WINDOW_MASK;
  }
}

export function countOnes(bits: number): number {
  const pairs = bits - ((bits >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
