/** Which places of a page answer a query best, from its positions alone. */
import { NAME_SIZE, NameField, NameKind } from "../segment/outline.ts";
import { bestNames, type Evidence, type Probe, SentenceWalk } from "./evidence.ts";
import type { Model } from "./terms.ts";

/** How many places a snippet tries before it settles for the start of the page. */
const TRIES = 3;
/** The first heading mostly repeats the title, so a sentence that says as much is better. */
const HEADLINE_SHARE = 0.9;

/** A block of a page, and positions in it: where its best sentence starts, and where the rarest word stands. */
export interface Spot {
  block: number;
  start: number;
  focus: number;
  value: number;
}

/** Best first. `complete` says whether any has every word. */
export function spotsOf(
  { collection, weights }: Model,
  probe: Probe,
  page: number,
  evidence: Evidence,
): { spots: Spot[]; complete: boolean } {
  const { reader, base } = collection.shardOf(page);
  const [whole, section] = bestNames(probe, evidence, weights);
  const named = section.value > whole.value ? section.start : -1;
  const headline = headlineOf(evidence);
  const spots: Spot[] = [];
  let complete = false;
  const walk = new SentenceWalk(probe, evidence);
  while (walk.next(spots.length < TRIES ? 0 : spots[TRIES - 1].value, walk.sentence.end <= named ? named : undefined)) {
    const { block, blockStart, start, end } = walk.sentence;
    // The title is shown anyway, and the URL's words are no passage.
    if (block <= 0 || block >= reader.table.blocks[page - base]) continue;
    complete ||= walk.share > 0.999;
    const value =
      walk.share * (start <= headline && headline < end ? HEADLINE_SHARE : 1) +
      (start <= named && named < end ? section.value : 0);
    const at = spots.findLastIndex((spot) => spot.value >= value) + 1;
    if (at < TRIES) spots.splice(at, 0, { block, start: start - blockStart, focus: walk.focus - blockStart, value });
  }
  return { spots: spots.slice(0, TRIES), complete };
}

function headlineOf({ outline }: Evidence): number {
  const { values, length } = outline.names();
  for (let at = 0; at < length; at += NAME_SIZE)
    if (values[at + NameField.kind] === NameKind.headline) return values[at + NameField.start];
  return -1;
}
