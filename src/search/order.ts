/** The conditions that need positions: phrases, words near each other, and words in one sentence. */
import { type Awaitable, gather } from "../codec/awaitable.ts";
import type { Outline } from "../segment/outline.ts";
import type { Collection } from "./collection.ts";
import { LIKENESS_BITS, nowhere, type Places, readPlaces } from "./lists.ts";
import { add, emptySet, listOf, type PageSet } from "./pages.ts";
import { type Condition, isEmpty, type Word } from "./plan.ts";

/** Positions are read for this many pages at a time, which bounds their memory. */
const BATCH = 400;

/** Those of `candidates` on which the condition's words stand as it asks. */
export async function pagesInOrder(
  collection: Collection,
  condition: Condition,
  candidates: PageSet,
): Promise<PageSet> {
  const found = emptySet(collection.size);
  const pages = listOf(candidates);
  for (let from = 0; from < pages.length; from += BATCH) {
    const batch = pages.slice(from, from + BATCH);
    const { starts } = await endsOf(collection, condition, batch);
    for (const [n, page] of batch.entries()) if (starts[n + 1] > starts[n]) add(found, page);
  }
  return found;
}

/** The places at which the condition's text ends on each page. */
async function endsOf(collection: Collection, condition: Condition, pages: readonly number[]): Promise<Places> {
  if ("words" in condition) {
    const whole = condition.kind === "phrase" && condition.words.length > 1;
    const read = ({ term }: Word, where: readonly number[]): Awaitable<Places> =>
      readPlaces(whole ? term.lists.filter(({ variant }) => !variant.part) : term.lists, where, "");
    let ends = await read(condition.words[0], pages);
    for (const word of condition.words.slice(1)) {
      const { starts } = ends;
      // A word's positions are read only on the pages that have the phrase so far.
      ends = beside(
        ends,
        await read(
          word,
          pages.map((page, n) => (starts[n + 1] > starts[n] ? page : -1)),
        ),
        1,
        1,
      );
    }
    return ends;
  }
  if (!("items" in condition)) return nowhere(pages);
  const operands = condition.items.filter((item) => !isEmpty(item) && item.kind !== "filter" && item.kind !== "not");
  const items = await Promise.all(operands.map((item) => endsOf(collection, item, pages)));
  if (items.length === 0) return nowhere(pages);
  if (condition.kind !== "near") return items.reduce(either);
  const { distance } = condition;
  if (distance > 0) return items.reduce((before, after) => beside(before, after, -distance, distance));
  const outlines = await gather(pages, (page) => collection.outline(page));
  return items.reduce((before, after) => beside(before, after, 0, 0, outlines));
}

/**
 * Those of `after` that lie from `least` to `most` positions past one of `before`, or with the pages' `outlines`,
 * in a sentence that has one. It takes over the memory of `after`.
 */
function beside(before: Places, after: Places, least: number, most: number, outlines?: readonly Outline[]): Places {
  const { places } = after;
  const earlier = before.places;
  const starts = [0];
  let kept = 0;
  for (let n = 0; n + 1 < after.starts.length; n++) {
    const sentence = outlines?.[n].sentences();
    const end = before.starts[n + 1];
    const last = after.starts[n + 1];
    for (let at = after.starts[n], next = before.starts[n]; at < last && next < end; at++) {
      const position = places[at] >> LIKENESS_BITS;
      const from = sentence ? sentence.seek(position).start : position - most;
      while (next < end && earlier[next] >> LIKENESS_BITS < from) next++;
      if (next < end && earlier[next] >> LIKENESS_BITS <= (sentence ? sentence.end - 1 : position - least))
        places[kept++] = places[at];
    }
    starts.push(kept);
  }
  return { starts, places };
}

function either(a: Places, b: Places): Places {
  const starts = a.starts.map((start, n) => start + b.starts[n]);
  const places = new Int32Array(starts[starts.length - 1]);
  for (let n = 0; n + 1 < starts.length; n++) {
    places.set(a.places.subarray(a.starts[n], a.starts[n + 1]), starts[n]);
    places.set(b.places.subarray(b.starts[n], b.starts[n + 1]), a.starts[n + 1] + b.starts[n]);
    places.subarray(starts[n], starts[n + 1]).sort();
  }
  return { starts, places };
}
