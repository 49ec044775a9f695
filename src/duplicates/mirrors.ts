import { tally } from "../codec/maps.ts";
import { hostOf, pathOf } from "../url/address.ts";

/** How many of a host's pages are compared before it is crawled further. */
export const MIRROR_SAMPLE = 12;
const AGREEMENT = 0.9;

/** The hosts that serve nearly all of the sample's texts at the same paths. `twinsOf` gives the URLs with a page's text. */
export function mirroredHosts<Page extends { url: string }>(
  sample: readonly Page[],
  twinsOf: (page: Page) => string[],
): string[] {
  if (sample.length < MIRROR_SAMPLE) return [];
  const counts = new Map<string, number>();
  for (const page of sample) {
    const twins = twinsOf(page).filter((url) => pathOf(url) === pathOf(page.url) && hostOf(url) !== hostOf(page.url));
    for (const host of new Set(twins.map(hostOf))) tally(counts, host);
  }
  return [...counts].filter(([, count]) => count >= sample.length * AGREEMENT).map(([host]) => host);
}
