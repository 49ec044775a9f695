import { tally } from "../codec/maps.ts";
import { type Block, BlockKind, isVisible } from "../page/page.ts";

/** How many of a host's pages are read to find its template. */
export const TEMPLATE_SAMPLE = 24;
export const TEMPLATE_LEAST_PAGES = 5;
const SHARE = 0.6;
const MOST_BLOCKS = 100;

/** The texts of the blocks that most of a sample of one site's pages repeat. */
export function repeatedBlocks(sample: readonly (readonly Block[])[]): string[] {
  const counts = new Map<string, number>();
  for (const blocks of sample) {
    const visible = blocks.filter(
      (block) => (isVisible(block) || block.kind === BlockKind.description) && block.text !== "",
    );
    for (const text of new Set(visible.map((block) => block.text))) tally(counts, text);
  }
  const repeated = [...counts].filter(([, count]) => count >= SHARE * sample.length);
  return repeated
    .map(([text]) => text)
    .sort()
    .slice(0, MOST_BLOCKS);
}
