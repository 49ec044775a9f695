import { titleOf } from "../page/assemble.ts";
import { SegmentBuilder } from "./builder.ts";
import type { BuiltSegment } from "./format.ts";
import type { SegmentReader } from "./reader.ts";

/** Text for one segment that is built from stored pages; it bounds the builder's memory. */
const REBUILD_BYTES = 8_000_000;

/** Indexes some of a segment's stored pages again, each under its own URL or the one in `urls`. */
export async function* rebuild(
  reader: SegmentReader,
  pages: readonly number[],
  urls?: ReadonlyMap<number, string>,
): AsyncGenerator<BuiltSegment> {
  let builder = new SegmentBuilder();
  let size = 0;
  let n = 0;
  for await (const [page, doc] of reader.restore(pages)) {
    const url = urls?.get(pages[n++]) ?? page.url;
    builder.add({ ...page, url, title: titleOf(page.blocks[0], url) }, doc.checksum, doc.fetched * 1000);
    size += doc.textBytes + 1;
    if (size < REBUILD_BYTES) continue;
    yield builder.finish();
    builder = new SegmentBuilder();
    size = 0;
  }
  if (size > 0) yield builder.finish();
}
