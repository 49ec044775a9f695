/**
 * A one-permutation MinHash of a page's three-word shingles: each shingle falls into one of 64 bins,
 * and a bin keeps one byte of its smallest hash. Two pages agree in about the share of bins
 * that is the Jaccard similarity of their shingles. An empty bin is 0.
 */
import type { IntList } from "../codec/arrays.ts";
import { scramble } from "../codec/hash.ts";
import { Field, TOKEN_SIZE, takesPosition } from "../text/scanner.ts";

export const SKETCH_BYTES = 64;
const EMPTY = 0x7fffffff;

export class Sketcher {
  private readonly smallest = new Int32Array(SKETCH_BYTES).fill(EMPTY);
  private previous = 0;
  private beforePrevious = 0;

  /** Takes a scanner's tokens. */
  add({ values, length }: IntList): void {
    const { smallest } = this;
    let { previous, beforePrevious } = this;
    for (let at = 0; at < length; at += TOKEN_SIZE) {
      if (!takesPosition(values[at + Field.kind])) continue;
      const word = values[at + Field.hash];
      const hash = scramble((word + Math.imul(previous, 31) + Math.imul(beforePrevious, 961)) | 0);
      beforePrevious = previous;
      previous = word;
      if (hash >>> 6 < smallest[hash & (SKETCH_BYTES - 1)]) smallest[hash & (SKETCH_BYTES - 1)] = hash >>> 6;
    }
    this.previous = previous;
    this.beforePrevious = beforePrevious;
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
