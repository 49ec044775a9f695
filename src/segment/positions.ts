import { type IntList, seek } from "../codec/arrays.ts";
import { type Awaitable, after, gather } from "../codec/awaitable.ts";
import type { BitReader } from "../codec/bits.ts";
import type { Section } from "../storage/sections.ts";
import { GROUP, type PostingList, readPositions, skipPositions } from "./postings.ts";

/** Groups that lie this close together are read as one range. */
const NEAR_BITS = 8 * 4096;

/** Reads one term's positions on some of a segment's pages, and touches only the groups that hold them. */
export class PositionReader {
  /** The indexes, among the pages asked for, of those that have the term. */
  readonly slots: number[] = [];
  /** For each of those, its index in the list. */
  private readonly indexes: number[] = [];
  private readonly section: Section;
  private readonly list: PostingList;
  private readonly pageRanges: Uint32Array;
  private readonly spans: { from: number; to: number }[] = [];
  private readers: BitReader[] = [];
  private span = -1;
  private origin = 0;
  private taken = 0;
  /** The index in the list at whose positions the current reader stands. */
  private index = -1;

  /** `pages` are sorted, and counted from `base`. */
  constructor(section: Section, pageRanges: Uint32Array, list: PostingList, pages: readonly number[], base: number) {
    this.section = section;
    this.pageRanges = pageRanges;
    this.list = list;
    const { columns, entry } = list;
    if (entry.positionsTo === entry.positionsFrom) return;
    for (let slot = 0, index = 0; slot < pages.length && index < entry.count; slot++) {
      if (pages[slot] < base) continue;
      index = seek(columns, index, entry.count, pages[slot] - base);
      if (index === entry.count || columns[index] !== pages[slot] - base) continue;
      this.slots.push(slot);
      this.indexes.push(index);
      const from = this.groupStart(index);
      const to = this.groupStart(index - (index % GROUP) + GROUP);
      const last = this.spans.at(-1);
      if (last && from - last.to < NEAR_BITS) last.to = to;
      else this.spans.push({ from, to });
    }
  }

  countAt(n: number): number {
    return this.list.columns[this.list.entry.count + this.indexes[n]];
  }

  load(): Awaitable<void> {
    return after(
      gather(this.spans, ({ from, to }) => this.section.bits(from, to)),
      (readers) => {
        // A position takes a bit at least, so a count that lies cannot force a large allocation.
        const bits = this.spans.reduce((sum, { from, to }) => sum + to - from, 0);
        if (!(this.indexes.reduce((sum, _, n) => sum + this.countAt(n), 0) <= bits))
          throw new RangeError("More positions than bits");
        this.readers = readers;
      },
    );
  }

  /** After `load`: the positions on the page of the next slot. */
  next(into: IntList): void {
    const { pageRanges, spans, readers } = this;
    const { columns, entry } = this.list;
    const index = this.indexes[this.taken++];
    const first = index - (index % GROUP);
    if (this.index <= first) {
      const start = this.groupStart(index);
      if (this.span < 0 || start >= spans[this.span].to)
        this.origin = spans[++this.span].from - readers[this.span].position;
      readers[this.span].position = start - this.origin;
      this.index = first;
    }
    const bits = readers[this.span];
    for (let at = this.index; at < index; at++) skipPositions(bits, columns[entry.count + at], pageRanges[columns[at]]);
    readPositions(bits, columns[entry.count + index], pageRanges[columns[index]], into);
    this.index = index + 1;
  }

  /** The bit at which the positions of the group that holds this index start. */
  private groupStart(index: number): number {
    const { columns, entry } = this.list;
    return index < entry.count
      ? entry.positionsFrom + columns[entry.count * 3 + Math.floor(index / GROUP)]
      : entry.positionsTo;
  }
}
