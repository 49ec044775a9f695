/** Postings from stored pages, with no network: for a new analyzer, a new URL, or a damaged segment. */
import { titleOf } from "../page/assemble.ts";
import { type Block, PAGE_TYPES } from "../page/page.ts";
import { SegmentBuilder } from "./builder.ts";
import type { Doc } from "./docs.ts";
import type { BuiltSegment } from "./format.ts";
import { type LinkTable, linksOf } from "./links.ts";
import { liveNumbers, type SegmentReader } from "./reader.ts";

/** Text for one rebuilt segment; it bounds the builder's memory. */
const REBUILD_BYTES = 8_000_000;

/** Indexes some of a segment's pages again, each under its own URL or the one in `urls`. `pages` are sorted. */
export async function* rebuild(
  reader: SegmentReader,
  pages: readonly number[],
  urls?: ReadonlyMap<number, string>,
): AsyncGenerator<BuiltSegment> {
  const docs = (await reader.docs()).map((doc, page) => ({ ...doc, url: urls?.get(page) ?? doc.url }));
  yield* build(reader.eachPage(pages), docs, await reader.links());
}

/** Indexes again each live page that can still be read. `attempt` gives undefined for what cannot. */
export async function* salvage(
  reader: SegmentReader,
  attempt: <T>(read: () => Promise<T>) => Promise<T | undefined>,
): AsyncGenerator<BuiltSegment> {
  async function* readable(): AsyncGenerator<[number, Block[]]> {
    for (const page of liveNumbers(reader.record)) {
      const blocks = await attempt(() => reader.blocks(page));
      if (blocks) yield [page, blocks];
    }
  }
  const docs = await attempt(() => reader.docs());
  if (docs) yield* build(readable(), docs, await attempt(() => reader.links()));
}

async function* build(
  pages: AsyncIterable<[number, Block[]]>,
  docs: readonly Doc[],
  links: LinkTable | undefined,
): AsyncGenerator<BuiltSegment> {
  let builder = new SegmentBuilder();
  let size = 0;
  for await (const [n, blocks] of pages) {
    const { url, language, day, canonical, type, checksum, fetched, textBytes } = docs[n];
    const page = {
      url,
      title: titleOf(blocks[0], url),
      language,
      day,
      canonical,
      type: PAGE_TYPES[type],
      blocks,
      links: links ? linksOf(links, n) : [],
    };
    builder.add(page, checksum, fetched * 1000);
    size += textBytes + 1;
    if (size < REBUILD_BYTES) continue;
    yield builder.finish();
    builder = new SegmentBuilder();
    size = 0;
  }
  if (size > 0) yield builder.finish();
}
