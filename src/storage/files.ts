import { concatBytes } from "../codec/bytes.ts";
import { corrupt } from "../errors.ts";
import type { BlockRun, BlockSource } from "./store.ts";

/** Reads byte ranges of files. The bytes are shared, and must not be changed. */
export interface Files {
  read(file: number, offset: number, length: number): Promise<Uint8Array>;
}

/** Files that are still in memory. */
export function memoryFiles(files: ReadonlyMap<number, Uint8Array>, others?: Files): Files {
  return {
    async read(file, offset, length) {
      const bytes = files.get(file);
      if (!bytes && others) return others.read(file, offset, length);
      return rangeOf(bytes ?? new Uint8Array(), file, offset, length);
    },
  };
}

function rangeOf(bytes: Uint8Array, file: number, offset: number, length: number): Uint8Array {
  if (offset + length > bytes.length) throw corrupt(`file ${file} is shorter than its manifest says`);
  return bytes.subarray(offset, offset + length);
}

/** Block numbers stay below this, so that a file and a block make one number. */
export const BLOCKS_PER_FILE = 2 ** 20;

interface Batch {
  runs: BlockRun[];
  loaded: Promise<Map<number, Uint8Array>>;
}

/** Reads through a bounded cache of verified blocks. Reads that start together share one round trip. */
export class CachedFiles implements Files {
  private readonly source: BlockSource;
  private readonly capacity: number;
  /** Least recently used first. */
  private readonly blocks = new Map<number, Uint8Array>();
  private readonly loading = new Map<number, Batch>();
  private size = 0;
  private batch: Batch | undefined;

  constructor(source: BlockSource, capacity: number) {
    this.source = source;
    this.capacity = capacity;
  }

  get room(): number {
    return this.capacity - this.size;
  }

  async read(file: number, offset: number, length: number): Promise<Uint8Array> {
    if (length === 0) return new Uint8Array();
    const { blockSize } = this.source;
    const first = Math.floor(offset / blockSize);
    const last = Math.floor((offset + length - 1) / blockSize);
    if (!(first >= 0 && first <= last && last < BLOCKS_PER_FILE))
      throw corrupt(`a range of file ${file} is impossible`);
    const only = first === last && this.cached(file, first);
    if (only) return rangeOf(only, file, offset - first * blockSize, length);
    const found: (Uint8Array | Batch)[] = [];
    for (let block = first; block <= last; block++) found.push(this.cached(file, block) ?? this.request(file, block));

    const parts: Uint8Array[] = [];
    for (const [i, item] of found.entries()) {
      const bytes = item instanceof Uint8Array ? item : (await item.loaded).get(file * BLOCKS_PER_FILE + first + i);
      const start = (first + i) * blockSize;
      const from = Math.max(offset, start) - start;
      parts.push(rangeOf(bytes ?? new Uint8Array(), file, from, Math.min(offset + length - start, blockSize) - from));
    }
    return parts.length === 1 ? parts[0] : concatBytes(parts);
  }

  /** Forgets the blocks of all other files. */
  retain(files: ReadonlySet<number>): void {
    for (const key of this.blocks.keys()) if (!files.has(Math.floor(key / BLOCKS_PER_FILE))) this.evict(key);
  }

  private cached(file: number, block: number): Uint8Array | undefined {
    const key = file * BLOCKS_PER_FILE + block;
    const bytes = this.blocks.get(key);
    if (bytes) {
      this.blocks.delete(key);
      this.blocks.set(key, bytes);
    }
    return bytes;
  }

  private request(file: number, block: number): Batch {
    const key = file * BLOCKS_PER_FILE + block;
    const pending = this.loading.get(key);
    if (pending) return pending;
    this.batch ??= this.openBatch();
    const run = this.batch.runs.at(-1);
    if (run?.file === file && run.first + run.count === block) run.count++;
    else this.batch.runs.push({ file, first: block, count: 1 });
    this.loading.set(key, this.batch);
    return this.batch;
  }

  private openBatch(): Batch {
    const runs: BlockRun[] = [];
    const loaded = this.load(runs);
    // A reader that has already failed on an earlier batch never awaits this one.
    loaded.catch(() => {});
    return { runs, loaded };
  }

  private async load(runs: BlockRun[]): Promise<Map<number, Uint8Array>> {
    // Reads that start together arrive a few promise steps apart; this waits while more keep coming.
    for (let quiet = 0, seen = 0; quiet < 12; quiet++) {
      await Promise.resolve();
      if (runs.length > seen) [quiet, seen] = [0, runs.length];
    }
    this.batch = undefined;
    const loaded = new Map<number, Uint8Array>();
    try {
      for (const [i, blocks] of (await this.source.readBlocks(runs)).entries()) {
        const { file, first } = runs[i];
        for (const [n, bytes] of blocks.entries()) {
          loaded.set(file * BLOCKS_PER_FILE + first + n, bytes);
          this.keep(file * BLOCKS_PER_FILE + first + n, bytes);
        }
      }
    } finally {
      for (const run of runs)
        for (let n = 0; n < run.count; n++) this.loading.delete(run.file * BLOCKS_PER_FILE + run.first + n);
    }
    return loaded;
  }

  private keep(key: number, bytes: Uint8Array): void {
    if (this.capacity === 0) return;
    this.blocks.set(key, bytes);
    this.size += bytes.length;
    if (this.size <= this.capacity) return;
    for (const oldest of this.blocks.keys()) {
      if (this.size <= this.capacity) break;
      this.evict(oldest);
    }
  }

  private evict(key: number): void {
    this.size -= this.blocks.get(key)?.length ?? 0;
    this.blocks.delete(key);
  }
}
