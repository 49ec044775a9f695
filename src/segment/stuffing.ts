/** Keyword stuffing: a page's prose saying one word or another over and over. */
import { parseTerm } from "../text/terms.ts";

/** Shorter words are mostly function words, which any prose repeats. */
const SHORTEST_WORD = 4;
/** A word counts as stuffed beyond this many uses plus this share of the page's prose. */
export const FREE_USES = 8;
const FREE_SHARE = 0.07;

/** The percentage of a page's prose that one term's excess uses make up. */
export function stuffedPercent(key: string, uses: number, proseWords: number): number {
  const excess = uses - FREE_USES - proseWords * FREE_SHARE;
  return excess > 0 && parseTerm(key).form.length >= SHORTEST_WORD ? (100 * excess) / proseWords : 0;
}
