/**
 * A one-permutation MinHash of a page's three-word shingles: each shingle falls into one of 64 bins,
 * and a bin keeps one byte of its smallest hash. Two pages agree in about the share of bins
 * that is the Jaccard similarity of their shingles. An empty bin is 0.
 */
import { scramble } from "../codec/hash.ts";

export const SKETCH_BYTES = 64;
const EMPTY = 0x7fffffff;

export class Sketcher {
  private readonly smallest = new Int32Array(SKETCH_BYTES).fill(EMPTY);
  private previous = 0;
  private beforePrevious = 0;

  add(wordHash: number): void {
    const hash = scramble(wordHash + Math.imul(this.previous, 31) + Math.imul(this.beforePrevious, 961));
    this.beforePrevious = this.previous;
    this.previous = wordHash;
    const bin = hash & (SKETCH_BYTES - 1);
    if (hash >>> 6 < this.smallest[bin]) this.smallest[bin] = hash >>> 6;
  }

  /** Gives the sketch and starts the next. */
  take(): Uint8Array {
    const sketch = new Uint8Array(SKETCH_BYTES);
    for (let bin = 0; bin < SKETCH_BYTES; bin++)
      sketch[bin] = this.smallest[bin] === EMPTY ? 0 : 1 + (this.smallest[bin] % 255);
    this.smallest.fill(EMPTY);
    this.previous = this.beforePrevious = 0;
    return sketch;
  }
}

export function similarity(a: Uint8Array, b: Uint8Array): number {
  let same = 0;
  let used = 0;
  for (let bin = 0; bin < SKETCH_BYTES; bin++) {
    if (a[bin] === 0 && b[bin] === 0) continue;
    used++;
    if (a[bin] === b[bin]) same++;
  }
  return used === 0 ? 0 : same / used;
}
