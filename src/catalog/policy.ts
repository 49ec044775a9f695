/** Which segments to merge. */
import { groupBy } from "../codec/maps.ts";
import { livePages, type SegmentRecord } from "../segment/format.ts";

/** A merge holds its inputs and its output in memory, so segments stop growing here. */
const LARGEST = 40 * 1024 * 1024;
/** Segments below this size are all of one tier. */
const SMALLEST = 128 * 1024;
const TIER_FACTOR = 12;
const DELETED_SHARE = 0.15;

function liveSize(segment: SegmentRecord): number {
  return ((segment.docs.size + segment.index.size) * livePages(segment)) / segment.pages;
}

function bySize(segments: readonly SegmentRecord[]): SegmentRecord[] {
  return segments.toSorted((a, b) => liveSize(a) - liveSize(b));
}

function fitting(sorted: readonly SegmentRecord[]): SegmentRecord[] {
  let total = 0;
  return sorted.filter((segment) => {
    total += liveSize(segment);
    return total <= LARGEST;
  });
}

/** While pages keep coming: a full tier of segments of about one size. */
export function busyMerge(segments: readonly SegmentRecord[]): SegmentRecord[] | undefined {
  const tiers = groupBy(bySize(segments), (segment) =>
    Math.ceil(Math.log(Math.max(1, liveSize(segment) / SMALLEST)) / Math.log(TIER_FACTOR)),
  );
  return [...tiers.values()]
    .filter((tier) => tier.length >= TIER_FACTOR)
    .map(fitting)
    .find((tier) => tier.length > 1);
}

/**
 * At rest: the small segments together with each larger one that they at least half equal, so that a page
 * is rewritten a logarithmic number of times; or else a segment with many deletions, or with `purge`, any.
 */
export function restingMerge(segments: readonly SegmentRecord[], purge: boolean): SegmentRecord[] | undefined {
  const sorted = fitting(bySize(segments));
  let total = 0;
  let count = 0;
  for (const [n, segment] of sorted.entries()) {
    if (liveSize(segment) <= Math.max(SMALLEST, total * 2)) count = n + 1;
    total += liveSize(segment);
  }
  if (count > 1) return sorted.slice(0, count);
  const wasteful = segments.find((segment) => segment.deleted.length > (purge ? 0 : segment.pages * DELETED_SHARE));
  return wasteful && [wasteful];
}
