import { IntList, startsOf } from "../codec/arrays.ts";
import { orderKeys } from "../text/ordering.ts";
import { hasPositions, isPartKey } from "../text/terms.ts";
import { DictionaryWriter } from "./dictionary.ts";
import { PostingsWriter } from "./postings.ts";
import { FREE_USES, stuffedPercent } from "./stuffing.ts";
import { NAME_ZONES, ZONE_MASKS } from "./zones.ts";

/** An occurrence's place holds its zones, above them whether it is a word of prose, and above that its page. */
export const IN_PROSE = ZONE_MASKS;
export const PAGE_SHIFT = Math.log2(ZONE_MASKS) + 1;
const ZONES = ZONE_MASKS - 1;
/** Outside names, a part points at this many of the identifiers on a page that have it. */
const PART_POSITIONS = 2;

export interface Postings {
  dictionary: DictionaryWriter;
  writer: PostingsWriter;
  /** For each page, how much of its prose is stuffing, in percent. */
  stuffing: Float64Array;
}

/** Every occurrence of every term in a segment that is being built. Its buffers are large, so a worm keeps one for the next. */
export class Occurrences {
  /** Three integers for each occurrence: its term, its position and its place. */
  readonly list = new IntList(1 << 12);
  private readonly sorted = new IntList();

  /** Turns the list into postings, and empties it. */
  invert(terms: readonly string[], pages: readonly { range: number; proseWords: number }[]): Postings {
    const { keys, ranks } = orderKeys(terms);
    const starts = this.sortByTerm(ranks, keys.length);
    const sorted = this.sorted.values;
    const dictionary = new DictionaryWriter();
    const writer = new PostingsWriter(pages.length);
    const stuffing = new Float64Array(pages.length);
    const positions = new IntList();
    for (let n = 0; n < keys.length; n++) {
      const key = keys[n];
      const end = starts[n + 1];
      const most = isPartKey(key) ? PART_POSITIONS : end;
      const isPlaced = hasPositions(key);
      let count = 0;
      let anyZones = 0;
      for (let at = starts[n], last = -1; at < end; at += 2) {
        if (sorted[at] >> PAGE_SHIFT !== last) count++;
        last = sorted[at] >> PAGE_SHIFT;
        anyZones |= sorted[at] & ZONES;
      }
      writer.begin(count, anyZones !== 0);
      positions.reserve(end - starts[n]);
      const { values } = positions;
      for (let at = starts[n]; at < end; ) {
        const page = sorted[at] >> PAGE_SHIFT;
        let zones = 0;
        let uses = 0;
        let inProse = 0;
        for (; at < end && sorted[at] >> PAGE_SHIFT === page; at += 2) {
          zones |= sorted[at] & ZONES;
          inProse += (sorted[at] & IN_PROSE) >> (PAGE_SHIFT - 1);
          if (uses < most || (sorted[at] & NAME_ZONES) !== 0) values[uses++] = sorted[at + 1];
        }
        writer.add(page, uses, zones);
        if (isPlaced) writer.writePositions(values, 0, uses, pages[page].range);
        if (inProse > FREE_USES) stuffing[page] += stuffedPercent(key, inProse, pages[page].proseWords);
      }
      dictionary.add(key, count, writer.postings.position, writer.positions.position);
    }
    return { dictionary, writer, stuffing };
  }

  /** A counting sort into pairs of place and position, which keeps each term's occurrences in the order they came. */
  private sortByTerm(ranks: Int32Array, count: number): Int32Array {
    const { values, length } = this.list;
    const sizes = new Int32Array(count);
    for (let at = 0; at < length; at += 3) {
      values[at] = ranks[values[at]];
      sizes[values[at]] += 2;
    }
    const starts = new Int32Array(startsOf(sizes).buffer);
    const next = starts.slice();
    this.sorted.reserve(starts[count]);
    const sorted = this.sorted.values;
    for (let at = 0; at < length; at += 3) {
      const to = next[values[at]];
      next[values[at]] = to + 2;
      sorted[to] = values[at + 2];
      sorted[to + 1] = values[at + 1];
    }
    this.list.length = 0;
    return starts;
  }
}
