import type { BuiltSegment, SegmentRecord } from "../segment/format.ts";
import { type Files, memoryFiles, storedFiles } from "../storage/files.ts";
import type { FileRef, Sectioned, SectionedRef } from "../storage/sections.ts";
import type { BlockStore, NewFile } from "../storage/store.ts";
import { ANALYZER_VERSION, FORMAT_VERSION } from "../version.ts";
import { encodeManifest, filesOf, isIndexFile, type Manifest } from "./manifest.ts";

/** The files that one commit adds. */
export class Transaction {
  /** Reads this transaction's files as well as the stored ones. */
  readonly files: Files;
  readonly added = new Map<number, Uint8Array>();
  readonly manifest: Manifest;

  constructor(manifest: Manifest, stored: Files) {
    this.manifest = manifest;
    this.files = memoryFiles(this.added, stored);
  }

  put(bytes: Uint8Array): FileRef {
    const file = this.manifest.nextFile++;
    this.added.set(file, bytes);
    return { file, size: bytes.length };
  }

  /** An index with no pages has no derived layer. */
  putDerived(built: Sectioned | undefined, isStale: boolean): void {
    this.manifest.derived = built ? this.putSectioned(built) : null;
    this.manifest.stale = isStale;
  }

  putSegment({ docs, index, stores, pages }: BuiltSegment): SegmentRecord {
    const refs = stores.map((store) => (store instanceof Uint8Array ? this.put(store) : store));
    return {
      docs: this.putSectioned(docs),
      index: this.putSectioned(index),
      stores: refs,
      pages,
      deleted: [],
      analyzer: ANALYZER_VERSION,
    };
  }

  private putSectioned({ bytes, sections }: Sectioned): SectionedRef {
    return { ...this.put(bytes), sections };
  }
}

export interface Snapshot {
  manifest: Manifest;
  stage: (content: NewFile) => Promise<FileRef>;
  /** Called inside the work's last transaction, this lets that commit free what the work no longer needs. */
  release: () => void;
}

/**
 * Commits to a store whose lock the caller holds, one transaction at a time.
 * A transaction changes the manifest in place, so after a failure the writer refuses all else and must be replaced.
 */
export class Writer {
  readonly manifest: Manifest;
  readonly files: Files;
  failure: { error: unknown } | undefined;
  private readonly store: BlockStore;
  private readonly onCommit: () => void;
  private readonly pins = new Set<Set<number>>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(store: BlockStore, manifest: Manifest, onCommit: () => void) {
    this.store = store;
    this.manifest = manifest;
    this.files = storedFiles(store);
    this.onCommit = onCommit;
  }

  transact(change: (transaction: Transaction) => void | Promise<void>): Promise<void> {
    return this.inTurn(async () => {
      try {
        const { manifest } = this;
        const transaction = new Transaction(manifest, this.files);
        await change(transaction);
        manifest.generation++;
        manifest.format = FORMAT_VERSION;
        const keep = new Set([
          ...filesOf(manifest).map(({ file }) => file),
          ...[...this.pins].flatMap((pin) => [...pin]),
        ]);
        const added = [...transaction.added].filter(([file]) => keep.has(file));
        const files = new Map(added.map(([file, bytes]) => [file, { bytes, isIndex: isIndexFile(manifest, file) }]));
        await this.store.commit({ manifest: encodeManifest(manifest), files, keep });
      } catch (error) {
        this.failure = { error };
        throw error;
      }
      this.onCommit();
    });
  }

  /**
   * Runs long work on a copy of the committed manifest, whose files stay stored meanwhile.
   * So do the files that the work stages; those that no commit has named by its end are freed by the next.
   */
  async withSnapshot<T>(work: (snapshot: Snapshot) => Promise<T>): Promise<T> {
    const pin = new Set<number>();
    const manifest = await this.inTurn(async () => {
      for (const { file } of filesOf(this.manifest)) pin.add(file);
      this.pins.add(pin);
      return structuredClone(this.manifest);
    });
    const stage = (content: NewFile): Promise<FileRef> =>
      this.inTurn(async () => {
        const file = this.manifest.nextFile++;
        pin.add(file);
        await this.store.stage(file, content);
        return { file, size: content.bytes.length };
      });
    try {
      return await work({ manifest, stage, release: () => this.pins.delete(pin) });
    } finally {
      this.pins.delete(pin);
    }
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(() => {
      if (this.failure) throw this.failure.error;
      return work();
    });
    this.queue = result.catch(() => {});
    return result;
  }
}
