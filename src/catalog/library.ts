import { derive, type Pause } from "../derived/derive.ts";
import type { BuiltSegment, SegmentRecord } from "../segment/format.ts";
import { mergeSegments, readToMerge } from "../segment/merge.ts";
import { liveNumbers, SegmentReader } from "../segment/reader.ts";
import { rebuild } from "../segment/rebuild.ts";
import { type Files, memoryFiles } from "../storage/files.ts";
import type { BlockStore } from "../storage/store.ts";
import { ANALYZER_VERSION } from "../version.ts";
import { Catalog } from "./catalog.ts";
import type { Manifest } from "./manifest.ts";
import { busyMerge, restingMerge } from "./policy.ts";
import { type Transaction, Writer } from "./writer.ts";

export interface LibraryHooks {
  pause: Pause;
  onCommit: () => void;
  /** Merges on a thread of its own, which takes over the files and gives back all its memory when it ends. */
  mergeApart: (files: Map<number, Uint8Array>, records: readonly SegmentRecord[]) => Promise<BuiltSegment>;
}

/** A smaller merge is over before a thread would have started. */
const APART_BYTES = 2 * 2 ** 20;

export async function mergeStored(
  files: Files,
  records: readonly SegmentRecord[],
  { mergeApart }: LibraryHooks,
): Promise<BuiltSegment> {
  const read = await readToMerge(files, records);
  const size = [...read.values()].reduce((sum, { length }) => sum + length, 0);
  return size < APART_BYTES ? mergeSegments(memoryFiles(read), records) : mergeApart(read, records);
}

/** An index open for writing: its commits, and the upkeep that follows them. The caller holds the store's lock. */
export class Library {
  readonly writer: Writer;
  readonly catalog: Catalog;
  private readonly hooks: LibraryHooks;
  private merging: Promise<void> = Promise.resolve();

  static async open(store: BlockStore, manifest: Manifest, hooks: LibraryHooks): Promise<Library> {
    const writer = new Writer(store, manifest, hooks.onCommit);
    return new Library(writer, await Catalog.open(writer.files, manifest), hooks);
  }

  private constructor(writer: Writer, catalog: Catalog, hooks: LibraryHooks) {
    this.writer = writer;
    this.catalog = catalog;
    this.hooks = hooks;
  }

  /** One atomic commit of new segments, of what `change` does to the catalog, and of all that was noted before. */
  commit(
    segments: readonly BuiltSegment[] = [],
    change?: (transaction: Transaction) => void | Promise<void>,
  ): Promise<void> {
    return this.writer.transact(async (transaction) => {
      await change?.(transaction);
      for (const segment of segments) await this.catalog.offer(transaction, transaction.putSegment(segment));
      await this.catalog.settle(transaction);
    });
  }

  /** Merges full tiers. Commits go on meanwhile. */
  mergeTiers(): Promise<void> {
    return this.merge(busyMerge);
  }

  /** Resolves once no merge is under way. */
  quiet(): Promise<void> {
    return this.merging;
  }

  /** Leaves few segments and a current derived layer. With `purge`, no deleted page stays stored. */
  async rest(purge = false): Promise<void> {
    // The derived layer does not depend on how the pages are cut into segments, so it need not wait.
    const merging = this.merge((segments) => restingMerge(segments, purge));
    merging.catch(() => {});
    await this.hooks.pause();
    await this.derive();
    await merging;
  }

  async derive(): Promise<void> {
    const { manifest } = this.writer;
    if (!manifest.stale) return;
    await this.writer.transact(async (transaction) => {
      // Another caller may have been ahead in the queue.
      if (!manifest.stale) return;
      const built =
        manifest.segments.length > 0 &&
        (await derive(transaction.files, manifest.segments, this.catalog.pointers(), this.hooks.pause));
      manifest.derived = built ? { ...transaction.put(built.bytes), sections: built.sections } : null;
      manifest.stale = false;
    });
  }

  /** Rebuilds, from their stored pages, the segments that another version of the analyzer made. */
  async upgrade(): Promise<void> {
    for (const segment of this.writer.manifest.segments.filter(({ analyzer }) => analyzer !== ANALYZER_VERSION)) {
      const built: BuiltSegment[] = [];
      for await (const next of rebuild(await SegmentReader.open(this.writer.files, segment), liveNumbers(segment)))
        built.push(next);
      await this.commit(built, () => this.catalog.withdraw(segment.file));
    }
  }

  private merge(choose: (segments: readonly SegmentRecord[]) => SegmentRecord[] | undefined): Promise<void> {
    const run = async (): Promise<void> => {
      while (choose(this.writer.manifest.segments)) {
        await this.writer.withSnapshot(async ({ manifest, release }) => {
          const chosen = choose(manifest.segments) ?? [];
          // Pages keep the order of their arrival, in which related ones lie together.
          const inputs = manifest.segments.filter((segment) => chosen.includes(segment));
          const merged = await mergeStored(this.writer.files, inputs, this.hooks);
          await this.writer.transact((transaction) => {
            this.catalog.replaceSegments(inputs, transaction.putSegment(merged));
            release();
          });
        });
      }
    };
    const result = this.merging.then(run);
    this.merging = result.catch(() => {});
    return result;
  }
}
