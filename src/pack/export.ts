import { Catalog } from "../catalog/catalog.ts";
import { type LibraryHooks, mergeStored } from "../catalog/library.ts";
import { emptyManifest, encodeManifest, filesOf, type Manifest, sizeOfFiles } from "../catalog/manifest.ts";
import { Transaction } from "../catalog/writer.ts";
import { derive } from "../derived/derive.ts";
import { WormeryError } from "../errors.ts";
import { filesOfSegment } from "../segment/format.ts";
import type { Files } from "../storage/files.ts";
import { type FileRef, readFile } from "../storage/sections.ts";
import { PackStream, type Sink } from "./stream.ts";

export interface Transfer {
  hooks: LibraryHooks;
  onProgress: (done: number, total: number) => void;
}

/**
 * Writes the sites with the given ids, or all of them, as a pack. It works on `manifest`, which must be a copy:
 * the other sites are removed from it in memory, and each segment is written without its deleted pages.
 */
export async function exportPack(
  stored: Files,
  manifest: Manifest,
  sites: readonly string[] | undefined,
  sink: Sink,
  { hooks, onProgress }: Transfer,
): Promise<void> {
  const unknown = sites?.find((id) => !manifest.sites.some((site) => site.id === id));
  if (unknown !== undefined) throw new WormeryError("argument", `There is no site with the id “${unknown}”.`);
  const transaction = new Transaction(manifest, stored);
  const { files } = transaction;
  const catalog = await Catalog.open(stored, manifest);
  for (const { id } of manifest.sites) if (sites && !sites.includes(id)) catalog.removeSite(id);
  await catalog.settle(transaction);
  for (const site of manifest.sites) {
    // What a removed page was called is no business of the receiver's.
    for (const entry of catalog.ledger(site.id).values()) if (entry.checksum === 0) entry.title = "";
    catalog.compactJournal(transaction, site);
    if (site.state === "crawling") site.state = "paused";
  }
  if (manifest.stale)
    transaction.putDerived(await derive(files, manifest.segments, catalog.pointers(), hooks.pause), false);
  const stream = new PackStream(sink);
  const total = sizeOfFiles(filesOf(manifest));
  const written = new Set<number>();
  let done = 0;
  const copy = async (refs: readonly FileRef[]): Promise<void> => {
    for (const ref of refs.filter(({ file }) => !written.has(file))) {
      await stream.add(ref.file, await readFile(files, ref));
      transaction.added.delete(ref.file);
      written.add(ref.file);
      done += ref.size;
      onProgress(Math.min(done, total), total);
    }
  };
  for (const [n, segment] of manifest.segments.entries()) {
    if (segment.deleted.length > 0)
      manifest.segments[n] = transaction.putSegment(await mergeStored(files, [segment], hooks));
    await copy(filesOfSegment(manifest.segments[n]));
  }
  await copy(filesOf(manifest));
  await stream.finish(encodeManifest({ ...manifest, id: emptyManifest().id, generation: 1 }));
}
