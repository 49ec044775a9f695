import { concatBytes, viewOf } from "../codec/bytes.ts";
import { Recent } from "../codec/maps.ts";
import { corrupt } from "../errors.ts";
import type { BlockRun, BlockSource } from "./store.ts";

/** Reads byte ranges of files. The bytes are shared, and must not be changed. */
export interface Files {
  read(file: number, offset: number, length: number): Promise<Uint8Array>;
  /** The beginning of each file that is kept in memory. */
  readonly held?: ReadonlyMap<number, DataView>;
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

function runOf({ blockSize }: BlockSource, file: number, offset: number, length: number): BlockRun {
  const first = Math.floor(offset / blockSize);
  const last = Math.floor((offset + length - 1) / blockSize);
  if (!(first >= 0 && first <= last && last < BLOCKS_PER_FILE)) throw corrupt(`a range of file ${file} is impossible`);
  return { file, first, count: last - first + 1 };
}

/** Reads straight from the source, for work that reads each part once. */
export function storedFiles(source: BlockSource): Files {
  return {
    async read(file, offset, length) {
      if (length === 0) return new Uint8Array();
      const run = runOf(source, file, offset, length);
      return rangeOf(await source.readBlocks([run])[0], file, offset - run.first * source.blockSize, length);
    },
  };
}

interface Batch {
  runs: BlockRun[];
  /** Resolves once the runs have been asked for. */
  reads: Promise<Promise<Uint8Array>[]>;
}

/** Reads through a bounded cache of verified blocks. Reads that start together share one round trip. */
export class CachedFiles implements Files {
  readonly held = new Map<number, DataView>();
  /** In bytes. */
  readonly blocks: Recent<number, Promise<Uint8Array>>;
  private readonly source: BlockSource;
  private batch: Batch | undefined;

  constructor(source: BlockSource, capacity: number) {
    this.source = source;
    this.blocks = new Recent(capacity);
  }

  async read(file: number, offset: number, length: number): Promise<Uint8Array> {
    if (length === 0) return new Uint8Array();
    const { blockSize } = this.source;
    const { first, count } = runOf(this.source, file, offset, length);
    if (count === 1) return rangeOf(await this.block(file, first), file, offset - first * blockSize, length);
    const blocks = await Promise.all(Array.from({ length: count }, (_, n) => this.block(file, first + n)));
    blocks[0] = blocks[0].subarray(offset - first * blockSize);
    blocks[count - 1] = blocks[count - 1].subarray(0, offset + length - (first + count - 1) * blockSize);
    return rangeOf(concatBytes(blocks), file, 0, length);
  }

  /** Keeps in memory the given number of bytes from the start of each of these files, and of no other. */
  async hold(sizes: ReadonlyMap<number, number>): Promise<void> {
    for (const [file, view] of this.held) if (sizes.get(file) !== view.byteLength) this.held.delete(file);
    const files = storedFiles(this.source);
    const absent = [...sizes].filter(([file]) => !this.held.has(file));
    await Promise.all(absent.map(async ([file, size]) => this.held.set(file, viewOf(await files.read(file, 0, size)))));
  }

  private block(file: number, number: number): Promise<Uint8Array> {
    const key = file * BLOCKS_PER_FILE + number;
    const known = this.blocks.get(key);
    if (known) return known;
    const block = this.request(file, number);
    block.catch(() => this.blocks.delete(key));
    return this.blocks.keep(key, block, this.source.blockSize);
  }

  private async request(file: number, block: number): Promise<Uint8Array> {
    const { blockSize } = this.source;
    this.batch ??= this.openBatch();
    const { runs, reads } = this.batch;
    const last = runs.at(-1);
    if (last?.file !== file || last.first + last.count !== block) runs.push({ file, first: block, count: 0 });
    const run = runs.length - 1;
    const from = runs[run].count++ * blockSize;
    const bytes = await (await reads)[run];
    // A part of a long run would keep all of it in memory.
    return bytes.length > blockSize * 2 ? bytes.slice(from, from + blockSize) : bytes.subarray(from, from + blockSize);
  }

  private openBatch(): Batch {
    const runs: BlockRun[] = [];
    const send = async (): Promise<Promise<Uint8Array>[]> => {
      // Reads that start together arrive a few promise steps apart; this waits while more keep coming.
      for (let quiet = 0, seen = 0; quiet < 12; quiet++) {
        await Promise.resolve();
        if (runs.length > seen) [quiet, seen] = [0, runs.length];
      }
      this.batch = undefined;
      return this.source.readBlocks(runs);
    };
    return { runs, reads: send() };
  }
}
