/** The conditions that need positions: phrases, words near each other, and words in one sentence. */
import { gather } from "../codec/awaitable.ts";
import type { Collection } from "./collection.ts";
import { LIKENESS_BITS, nowhere, type Places, readPlaces } from "./lists.ts";
import { add, emptySet, listOf, type PageSet } from "./pages.ts";
import { type Condition, isEmpty } from "./plan.ts";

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
    const words = await gather(condition.words, ({ term }) =>
      readPlaces(whole ? term.lists.filter(({ variant }) => !variant.part) : term.lists, pages, ""),
    );
    return words.reduce((before, after) => beside(before, after, () => NEXT));
  }
  if (!("items" in condition)) return nowhere(pages);
  const operands = condition.items.filter((item) => !isEmpty(item) && item.kind !== "filter" && item.kind !== "not");
  const items = await Promise.all(operands.map((item) => endsOf(collection, item, pages)));
  if (items.length === 0) return nowhere(pages);
  if (condition.kind !== "near") return items.reduce(either);
  const { distance } = condition;
  const near: Reach = { from: (position) => position - distance, to: (position) => position + distance };
  if (distance > 0) return items.reduce((before, after) => beside(before, after, () => near));
  const outlines = await gather(pages, (page) => collection.outline(page));
  const sentence = (n: number): Reach => {
    const sentences = outlines[n].sentences();
    return { from: (position) => sentences.seek(position).start, to: () => sentences.end - 1 };
  };
  return items.reduce((before, after) => beside(before, after, sentence));
}

/** The first and the last position at which an earlier word may stand, for a later word's position. */
interface Reach {
  from(position: number): number;
  to(position: number): number;
}

const NEXT: Reach = { from: (position) => position - 1, to: (position) => position - 1 };

/** Those of `after` that have one of `before` within their reach. It takes over the memory of `after`. */
function beside(before: Places, after: Places, reachOn: (page: number) => Reach): Places {
  const { places } = after;
  const starts = [0];
  let kept = 0;
  for (let n = 0; n + 1 < after.starts.length; n++) {
    const reach = reachOn(n);
    const end = before.starts[n + 1];
    for (let at = after.starts[n], next = before.starts[n]; at < after.starts[n + 1] && next < end; at++) {
      const position = places[at] >> LIKENESS_BITS;
      const from = reach.from(position);
      while (next < end && before.places[next] >> LIKENESS_BITS < from) next++;
      if (next < end && before.places[next] >> LIKENESS_BITS <= reach.to(position)) places[kept++] = places[at];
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
