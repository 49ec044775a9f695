/**
 * The index in IndexedDB. `blocks` holds each sealed block under file × 2²⁰ + its number;
 * `state` holds the sealed manifest and the list of stored files.
 */
import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB, unwrap } from "idb";
import { WormeryError } from "../../errors.ts";
import { BLOCKS_PER_FILE } from "../../storage/files.ts";
import { type BlockRun, type BlockStore, type Commit, seal, splitSealed, unseal } from "../../storage/store.ts";

interface Schema extends DBSchema {
  blocks: { key: number; value: ArrayBuffer };
  state: { key: "manifest" | "files"; value: Uint8Array | number[] };
}
type Writing = IDBPTransaction<Schema, ("blocks" | "state")[], "readwrite">;

/** Chromium writes larger values faster, up to 64 KiB, where it starts to put each in a file of its own. */
const BLOCK = 32 * 1024;

export class IdbStore implements BlockStore {
  readonly blockSize = BLOCK;
  private readonly name: string;
  private opening: Promise<IDBPDatabase<Schema>> | undefined;

  constructor(name: string) {
    this.name = name;
  }

  async readManifest(): Promise<Uint8Array | undefined> {
    const sealed = await (await this.database()).get("state", "manifest");
    return sealed instanceof Uint8Array ? unseal(sealed) : undefined;
  }

  async readBlocks(runs: readonly BlockRun[]): Promise<Uint8Array[][]> {
    // On this hot path the bare API saves a promise and a proxy for each request.
    const transaction = unwrap(await this.database()).transaction("blocks");
    const blocks = transaction.objectStore("blocks");
    const requests = runs.map(({ file, first, count }) => {
      const key = file * BLOCKS_PER_FILE + first;
      return count === 1 ? blocks.get(key) : blocks.getAll(IDBKeyRange.bound(key, key + count - 1));
    });
    transaction.commit();
    await new Promise((resolve, reject) => {
      requests[requests.length - 1].onsuccess = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    return runs.map(({ file, first, count }, n) => {
      const found = [requests[n].result as ArrayBuffer | ArrayBuffer[] | undefined]
        .flat()
        .filter((block) => block !== undefined);
      if (found.length < count)
        throw new WormeryError("missing", `The index is damaged: a block of file ${file} is missing.`);
      return found.map((block, i) => unseal(new Uint8Array(block), file, first + i));
    });
  }

  async lock(): Promise<() => Promise<void>> {
    if (!isSecureContext)
      throw new WormeryError("locked", "Writing needs a secure context: serve the page over https, or from localhost.");
    return new Promise((resolve, reject) => {
      const held: Promise<void> = navigator.locks.request(
        `wormery:${this.name}`,
        () =>
          new Promise<void>((release) => {
            resolve(() => {
              release();
              return held;
            });
          }),
      );
      held.catch(reject);
    });
  }

  stage(file: number, bytes: Uint8Array): Promise<void> {
    return this.write(new Map([[file, bytes]]), "relaxed", (_, stored) => [...stored]);
  }

  commit({ manifest, files, keep }: Commit): Promise<void> {
    const sealed = seal(manifest, manifest.length);
    // A commit lets old files go, so it must be on the disk before it counts.
    return this.write(files, "strict", (transaction, stored) => {
      for (const file of stored)
        if (!keep.has(file)) void unwrap(transaction).objectStore("blocks").delete(rangeOf(file));
      unwrap(transaction).objectStore("state").put(sealed, "manifest");
      return [...stored].filter((file) => keep.has(file));
    });
  }

  async close(): Promise<void> {
    const { opening } = this;
    this.opening = undefined;
    (await opening)?.close();
  }

  /** All bytes are prepared first, since a transaction ends when it goes idle. `finish` gives the files that stay. */
  private async write(
    files: ReadonlyMap<number, Uint8Array>,
    durability: IDBTransactionDurability,
    finish: (transaction: Writing, stored: Set<number>) => number[],
  ): Promise<void> {
    const sealed = Array.from(files, ([file, bytes]) => [file, splitSealed(seal(bytes, BLOCK), BLOCK)] as const);
    const transaction = (await this.database()).transaction(["blocks", "state"], "readwrite", { durability });
    const fill = async (): Promise<void> => {
      const stored = new Set(await transaction.objectStore("state").get("files"));
      const blocks = unwrap(transaction).objectStore("blocks");
      for (const [file, parts] of sealed) {
        // A run that was cut off may have staged a longer file under the same number.
        if (stored.has(file)) blocks.delete(rangeOf(file));
        stored.add(file);
        for (const [n, part] of parts.entries()) blocks.put(part.slice().buffer, file * BLOCKS_PER_FILE + n);
      }
      await transaction.objectStore("state").put(finish(transaction, stored), "files");
    };
    try {
      await Promise.all([transaction.done, fill()]);
    } catch (error) {
      // An error thrown while filling would otherwise let the requests made so far commit.
      try {
        transaction.abort();
      } catch {
        // It has already ended.
      }
      const isFull = [error, transaction.error].some(
        (cause) => cause instanceof DOMException && cause.name === "QuotaExceededError",
      );
      throw isFull
        ? new WormeryError(
            "full",
            "The browser's storage is full. What was committed is safe: free some space or remove a site, then resume.",
          )
        : error;
    }
  }

  private database(): Promise<IDBPDatabase<Schema>> {
    this.opening ??= openDB<Schema>(this.name, 1, {
      upgrade(database) {
        database.createObjectStore("blocks");
        database.createObjectStore("state");
      },
      // Another tab wants to upgrade or delete the database; the next call opens it anew.
      blocking: () => void this.close(),
      terminated: () => {
        this.opening = undefined;
      },
    });
    return this.opening;
  }
}

function rangeOf(file: number): IDBKeyRange {
  return IDBKeyRange.bound(file * BLOCKS_PER_FILE, (file + 1) * BLOCKS_PER_FILE - 1);
}
