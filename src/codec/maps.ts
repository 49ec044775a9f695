/** The value under `key`, made and stored on first use. */
export function getOrMake<K, V>(map: Map<K, V>, key: K, make: (key: K) => V): V {
  let value = map.get(key);
  if (value === undefined) {
    value = make(key);
    map.set(key, value);
  }
  return value;
}

export function groupBy<K, V>(items: Iterable<V>, keyOf: (item: V) => K): Map<K, V[]> {
  const groups = new Map<K, V[]>();
  for (const item of items) getOrMake(groups, keyOf(item), () => []).push(item);
  return groups;
}

export function tally<K>(counts: Map<K, number>, key: K, amount = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

/** Numbers distinct values in order of first sight. */
export class Numbering<T> {
  readonly values: T[] = [];
  private readonly numbers = new Map<T, number>();

  numberOf(value: T): number {
    let number = this.numbers.get(value);
    if (number === undefined) {
      number = this.values.push(value) - 1;
      this.numbers.set(value, number);
    }
    return number;
  }
}

/** Keeps the values that were used last, up to a total of their sizes. */
export class Recent<K, V> {
  capacity: number;
  /** Least recently used first. */
  private readonly items = new Map<K, { value: V; size: number }>();
  private size = 0;

  constructor(capacity: number) {
    this.capacity = capacity;
  }

  get(key: K): V | undefined {
    const item = this.items.get(key);
    if (item && this.items.delete(key)) this.items.set(key, item);
    return item?.value;
  }

  /** Returns `value`. */
  keep(key: K, value: V, size: number): V {
    if (size > this.capacity / 2 || this.items.has(key)) return value;
    this.items.set(key, { value, size });
    this.size += size;
    for (const oldest of this.items.keys()) {
      if (this.size <= this.capacity) break;
      this.delete(oldest);
    }
    return value;
  }

  delete(key: K): void {
    this.size -= this.items.get(key)?.size ?? 0;
    this.items.delete(key);
  }
}

/** Runs `load` on first use and keeps its result. A failure is not kept, so the next use tries again. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= load().catch((error: unknown) => {
      result = undefined;
      throw error;
    });
    return result;
  };
}

/** A copy of a substring that does not keep the whole page it was cut from in memory. */
export function detached(text: string): string {
  return ` ${text}`.slice(1);
}
