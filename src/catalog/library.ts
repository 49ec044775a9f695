import { derive } from "../derived/derive.ts";
import type { BuiltSegment, SegmentRecord } from "../segment/format.ts";
import { mergeSegments, type Pause } from "../segment/merge.ts";
import { liveNumbers, SegmentReader } from "../segment/reader.ts";
import { rebuild } from "../segment/rebuild.ts";
import type { BlockStore } from "../storage/store.ts";
import { ANALYZER_VERSION } from "../version.ts";
import { Catalog } from "./catalog.ts";
import type { Manifest } from "./manifest.ts";
import { busyMerge, restingMerge } from "./policy.ts";
import { type Transaction, Writer } from "./writer.ts";

export interface LibraryHooks {
  pause: Pause;
  onCommit: () => void;
}

/** An index open for writing: its commits, and the upkeep that follows them. The caller holds the store's lock. */
export class Library {
  readonly writer: Writer;
  readonly catalog: Catalog;
  private readonly pause: Pause;
  private merging: Promise<void> = Promise.resolve();

  static async open(store: BlockStore, manifest: Manifest, hooks: LibraryHooks): Promise<Library> {
    const writer = new Writer(store, manifest, hooks.onCommit);
    return new Library(writer, await Catalog.open(writer.files, manifest), hooks.pause);
  }

  private constructor(writer: Writer, catalog: Catalog, pause: Pause) {
    this.writer = writer;
    this.catalog = catalog;
    this.pause = pause;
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
    await this.merge((segments) => restingMerge(segments, purge));
    await this.derive();
  }

  async derive(): Promise<void> {
    const { manifest } = this.writer;
    if (!manifest.stale) return;
    await this.writer.transact(async (transaction) => {
      const built =
        manifest.segments.length > 0 &&
        (await derive(transaction.files, manifest.segments, this.catalog.pointers(), this.pause));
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
          const merged = await mergeSegments(this.writer.files, inputs, this.pause);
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
