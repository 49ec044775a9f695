/** The distinct keys in order of their code units, and for each key as given, its number among those. */
export interface Ordering {
  keys: string[];
  ranks: Int32Array;
}

const END = -1;

/**
 * A three-way radix quicksort. It compares integers that lie side by side, where the built-in sort would visit two
 * strings for each comparison, and it finds equal keys without a map.
 */
export function orderKeys(given: readonly string[]): Ordering {
  const order = new Int32Array(given.length).map((_, n) => n);
  const codes = new Int32Array(given.length);
  const ordering: Ordering = { keys: [], ranks: new Int32Array(given.length) };
  // Ranges to sort, the lowest last: their bounds, how much their keys share, and 1 if `codes` has what follows that.
  const stack = given.length > 0 ? [0, given.length, 0, 0] : [];
  while (stack.length > 0) {
    const isRead = stack.pop();
    const depth = stack.pop() ?? 0;
    const to = stack.pop() ?? 0;
    const from = stack.pop() ?? 0;
    if (to - from === 1 || depth === END) {
      for (let at = from; at < to; at++) ordering.ranks[order[at]] = ordering.keys.length;
      ordering.keys.push(given[order[from]]);
      continue;
    }
    if (isRead === 0) for (let at = from; at < to; at++) codes[at] = codeAt(given[order[at]], depth);
    // A random pivot leaves no page a way to make the sort slow.
    const pivot = codes[from + Math.floor(Math.random() * (to - from))];
    let low = from;
    let high = to;
    for (let at = from; at < high; ) {
      if (codes[at] < pivot) swap(order, codes, at++, low++);
      else if (codes[at] > pivot) swap(order, codes, at, --high);
      else at++;
    }
    if (high < to) stack.push(high, to, depth, 1);
    stack.push(low, high, pivot === END ? END : depth + 1, 0);
    if (from < low) stack.push(from, low, depth, 1);
  }
  return ordering;
}

function codeAt(key: string, at: number): number {
  return at < key.length ? key.charCodeAt(at) : END;
}

function swap(order: Int32Array, codes: Int32Array, a: number, b: number): void {
  const index = order[a];
  const code = codes[a];
  order[a] = order[b];
  codes[a] = codes[b];
  order[b] = index;
  codes[b] = code;
}
