/** A growing list of 32-bit integers. Hot loops read `values` directly. */
export class IntList {
  values: Int32Array;
  length = 0;

  constructor(capacity = 256) {
    this.values = new Int32Array(capacity);
  }

  push(value: number): void {
    if (this.length === this.values.length) this.reserve(1);
    this.values[this.length++] = value;
  }

  reserve(more: number): void {
    if (this.length + more <= this.values.length) return;
    const larger = new Int32Array((this.length + more) * 2);
    larger.set(this.values);
    this.values = larger;
  }

  view(): Int32Array {
    return this.values.subarray(0, this.length);
  }
}

/** The index of the last item that is at most `value` in a sorted list, or -1. */
export function lastAtMost<T extends number | string>(sorted: ArrayLike<T>, value: T): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The first index from `from` on, or else `to`, at which a sorted list holds `value` or more. */
export function seek(sorted: Int32Array, from: number, to: number, value: number): number {
  if (from === to || sorted[from] >= value) return from;
  let low = from + 1;
  let high = to;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Where each of a run of items starts, given their sizes; one more entry holds the total. */
export function startsOf(sizes: ArrayLike<number>): Uint32Array {
  const starts = new Uint32Array(sizes.length + 1);
  for (let i = 0; i < sizes.length; i++) starts[i + 1] = starts[i] + sizes[i];
  return starts;
}

/** Orders by UTF-16 code unit, the same on every platform. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}
