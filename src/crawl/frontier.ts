import type { LedgerEntry } from "../catalog/ledger.ts";

interface Waiting {
  entry: LedgerEntry;
  priority: number;
  arrival: number;
}

function precedes(a: Waiting, b: Waiting): boolean {
  return a.priority > b.priority || (a.priority === b.priority && a.arrival < b.arrival);
}

/** The URLs that wait for one host: highest priority first, then oldest. A binary heap. */
export class Frontier {
  private readonly heap: Waiting[] = [];
  /** The place that counts for each entry. Raising a priority leaves the old place in the heap, to be skipped. */
  private readonly current = new Map<LedgerEntry, Waiting>();
  private arrivals = 0;

  get size(): number {
    return this.current.size;
  }

  has(entry: LedgerEntry): boolean {
    return this.current.has(entry);
  }

  /** Adds an entry, or raises its priority. */
  offer(entry: LedgerEntry, priority: number): void {
    const known = this.current.get(entry);
    if (known && known.priority >= priority) return;
    const waiting = { entry, priority, arrival: known?.arrival ?? this.arrivals++ };
    this.current.set(entry, waiting);
    const { heap } = this;
    let at = heap.length;
    for (; at > 0 && precedes(waiting, heap[(at - 1) >> 1]); at = (at - 1) >> 1) heap[at] = heap[(at - 1) >> 1];
    heap[at] = waiting;
  }

  take(): LedgerEntry | undefined {
    while (this.heap.length > 0) {
      const first = this.pop();
      if (this.current.get(first.entry) !== first) continue;
      this.current.delete(first.entry);
      return first.entry;
    }
    return undefined;
  }

  private pop(): Waiting {
    const { heap } = this;
    const first = heap[0];
    const last = heap[heap.length - 1];
    let at = 0;
    for (let child = 1; child < heap.length - 1; child = at * 2 + 1) {
      if (child + 2 < heap.length && precedes(heap[child + 1], heap[child])) child++;
      if (!precedes(heap[child], last)) break;
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = last;
    heap.pop();
    return first;
  }
}
