/** The lists of the terms that a query stands for: their postings, their link texts, and their positions. */
import { IntList } from "../codec/arrays.ts";
import { type Awaitable, after, gather } from "../codec/awaitable.ts";
import type { PositionReader } from "../segment/positions.ts";
import type { PostingList } from "../segment/postings.ts";
import type { LinkShard, Shard } from "./collection.ts";
import type { Variant } from "./lookup.ts";

/** A variant with its lists decoded. */
export interface Lists {
  variant: Variant;
  text: { shard: Shard; list: PostingList }[];
  links: { shard: LinkShard; labels: Int32Array }[];
}

export function readLists(variants: readonly Variant[]): Awaitable<Lists[]> {
  return gather(variants, (variant) => {
    const lists: Lists = { variant, text: [], links: [] };
    const reads = [
      () =>
        gather(variant.inText, ({ shard, entry }) =>
          after(shard.reader.postings(entry), (list) => lists.text.push({ shard, list })),
        ),
      () =>
        gather(variant.inLinks, ({ shard, entry }) =>
          after(shard.reader.labels(entry), (labels) => lists.links.push({ shard, labels })),
        ),
    ];
    return after(
      gather(reads, (read) => read()),
      () => lists,
    );
  });
}

/** How a word on a page stands to the word of the query. */
export const Likeness = { typed: 0, inflected: 1, part: 2 } as const;
export const LIKENESS_BITS = 2;

/**
 * Where a word occurs on each of some pages. Page n has the sorted `places` from `starts[n]` to `starts[n + 1]`.
 * A place is a position, above the bits of its `Likeness`.
 */
export interface Places {
  starts: number[];
  places: Int32Array;
}

export function nowhere(pages: readonly number[]): Places {
  return { starts: [0, ...pages.map(() => 0)], places: NO_PLACES };
}

const NO_PLACES = new Int32Array();
const decoded = new IntList();

/** `pages` are sorted but for any -1, which is passed over. `form` is the word as it was typed. */
export function readPlaces(lists: readonly Lists[], pages: readonly number[], form: string): Awaitable<Places> {
  const wanted: { reader: PositionReader; likeness: number }[] = [];
  // Each list is merged into those before it, which costs least with the longest last.
  for (const { variant, text } of lists.toSorted((a, b) => a.variant.count - b.variant.count)) {
    const likeness = variant.part ? Likeness.part : variant.form === form ? Likeness.typed : Likeness.inflected;
    for (const { shard, list } of text)
      wanted.push({ reader: shard.reader.positions(list, pages, shard.base), likeness });
  }
  return after(
    gather(wanted, ({ reader }) => reader.load()),
    () => {
      const { starts } = nowhere(pages);
      for (const { reader } of wanted)
        for (let n = 0; n < reader.slots.length; n++) starts[reader.slots[n] + 1] += reader.countAt(n);
      for (let slot = 0; slot < pages.length; slot++) starts[slot + 1] += starts[slot];
      const places = new Int32Array(starts[pages.length]);
      const ends = starts.slice();
      for (const { reader, likeness } of wanted) {
        for (const slot of reader.slots) {
          reader.next(decoded);
          mergeInto(places, starts[slot], ends[slot], likeness);
          ends[slot] += decoded.length;
        }
      }
      return { starts, places };
    },
  );
}

/** Merges the decoded positions into the places `from` to `to`, from the back, where there is room. */
function mergeInto(places: Int32Array, from: number, to: number, likeness: number): void {
  const { values, length } = decoded;
  for (let next = length - 1, old = to - 1; next >= 0; next--) {
    const place = (values[next] << LIKENESS_BITS) | likeness;
    for (; old >= from && places[old] > place; old--) places[old + next + 1] = places[old];
    places[old + next + 1] = place;
  }
}
