import { derive, type Pause } from "../derived/derive.ts";
import { type BuiltSegment, nameOf, type SegmentRecord } from "../segment/format.ts";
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

type Change = (transaction: Transaction) => void | Promise<void>;

interface Part {
  segments: readonly BuiltSegment[];
  change: Change | undefined;
}

/** An index open for writing: its commits, and the upkeep that follows them. The caller holds the store's lock. */
export class Library {
  readonly writer: Writer;
  readonly catalog: Catalog;
  private readonly hooks: LibraryHooks;
  private merging: Promise<void> = Promise.resolve();
  private deriving: Promise<void> = Promise.resolve();
  private resting = 0;
  private next: { parts: Part[]; done: Promise<void> } | undefined;

  static async open(store: BlockStore, manifest: Manifest, hooks: LibraryHooks): Promise<Library> {
    const writer = new Writer(store, manifest, hooks.onCommit);
    return new Library(writer, await Catalog.open(writer.files, manifest), hooks);
  }

  private constructor(writer: Writer, catalog: Catalog, hooks: LibraryHooks) {
    this.writer = writer;
    this.catalog = catalog;
    this.hooks = hooks;
  }

  /**
   * One atomic commit of new segments, of what `change` does to the catalog, and of all that was noted before.
   * Calls that wait for their turn together share a commit.
   */
  commit(segments: readonly BuiltSegment[] = [], change?: Change): Promise<void> {
    if (!this.next) {
      const parts: Part[] = [];
      const done = this.writer.transact(async (transaction) => {
        this.next = undefined;
        for (const part of parts) await this.apply(transaction, part);
      });
      this.next = { parts, done };
    }
    this.next.parts.push({ segments, change });
    return this.next.done;
  }

  private async apply(transaction: Transaction, { segments, change }: Part): Promise<void> {
    await change?.(transaction);
    for (const segment of segments) await this.catalog.offer(transaction, transaction.putSegment(segment));
    await this.catalog.settle(transaction);
  }

  /** Merges full tiers. Commits go on meanwhile. */
  mergeTiers(): Promise<void> {
    // A merge for rest that is on its way takes the full tiers too, in one go.
    return this.merge((segments) => (this.resting > 0 ? undefined : busyMerge(segments)));
  }

  /** Resolves once no upkeep is under way. */
  async quiet(): Promise<void> {
    await Promise.all([this.merging, this.deriving]);
  }

  /** Leaves few segments and a current derived layer. With `purge`, no deleted page stays stored. */
  async rest(purge = false): Promise<void> {
    this.resting++;
    // The derived layer does not depend on how the pages are cut into segments, so it is built during the merge.
    const merging = this.merge((segments) => restingMerge(segments, purge)).finally(() => this.resting--);
    await Promise.all([merging, this.derive()]);
  }

  /** Commits go on meanwhile. If they change any page, the new layer is put in place but is still stale. */
  derive(): Promise<void> {
    const { writer, catalog } = this;
    const run = async (): Promise<void> => {
      if (!writer.manifest.stale) return;
      const { changes } = catalog;
      await writer.withSnapshot(async ({ manifest, release }) => {
        const built = await derive(writer.files, manifest.segments, catalog.pointers(), this.hooks.pause);
        await writer.transact((transaction) => {
          transaction.putDerived(built, catalog.changes !== changes);
          release();
        });
      });
    };
    const result = this.deriving.then(run);
    this.deriving = result.catch(() => {});
    return result;
  }

  /** Rebuilds, from their stored pages, the segments that another version of the analyzer made. */
  async upgrade(): Promise<void> {
    for (const segment of this.writer.manifest.segments.filter(({ analyzer }) => analyzer !== ANALYZER_VERSION)) {
      const built: BuiltSegment[] = [];
      for await (const next of rebuild(await SegmentReader.open(this.writer.files, segment), liveNumbers(segment)))
        built.push(next);
      await this.commit(built, () => this.catalog.withdraw(nameOf(segment)));
    }
  }

  private merge(choose: (segments: readonly SegmentRecord[]) => SegmentRecord[] | undefined): Promise<void> {
    const run = async (): Promise<void> => {
      while (choose(this.writer.manifest.segments)) {
        await this.writer.withSnapshot(async ({ manifest, release }) => {
          const chosen = choose(manifest.segments);
          if (!chosen) return;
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
