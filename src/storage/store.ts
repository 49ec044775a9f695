/**
 * What the engine asks of a platform's storage. A store holds one manifest and numbered files that never change.
 * It cuts a file into blocks of a size that suits it, and follows each block with its checksum.
 */
import { viewOf } from "../codec/bytes.ts";
import { checksum } from "../codec/hash.ts";
import { corrupt } from "../errors.ts";

export interface BlockRun {
  file: number;
  first: number;
  count: number;
}

export interface BlockSource {
  /** Bytes of a file in each block but the last. */
  readonly blockSize: number;
  /** The last committed manifest; undefined for an empty store. */
  readManifest(): Promise<Uint8Array | undefined>;
  /** The bytes of each run, verified, in one round trip where the platform allows. */
  readBlocks(runs: readonly BlockRun[]): Promise<Uint8Array>[];
  close(): Promise<void>;
}

export interface NewFile {
  bytes: Uint8Array;
  /** It is an index, which is mostly read whole and can be rebuilt from the other files. */
  isIndex: boolean;
}

export interface Commit {
  manifest: Uint8Array;
  files: ReadonlyMap<number, NewFile>;
  /** Every file that stays; the store frees the others. */
  keep: ReadonlySet<number>;
}

export interface BlockStore extends BlockSource {
  /** Makes the caller the only writer until it calls the function that it is given. */
  lock(): Promise<() => Promise<void>>;
  /** Writes a file that no manifest names yet. */
  stage(file: number, content: NewFile): Promise<void>;
  /** All or nothing. */
  commit(commit: Commit): Promise<void>;
}

const SEAL_BYTES = 4;

export function sealedLength(size: number, blockSize: number): number {
  return size + Math.ceil(size / blockSize) * SEAL_BYTES;
}

/** A file's blocks, each followed by its checksum. */
export function seal(bytes: Uint8Array, blockSize: number): Uint8Array {
  const sealed = new Uint8Array(sealedLength(bytes.length, blockSize));
  const view = new DataView(sealed.buffer);
  for (let from = 0, at = 0; from < bytes.length; from += blockSize) {
    const block = bytes.subarray(from, from + blockSize);
    sealed.set(block, at);
    view.setUint32(at + block.length, checksum(block), true);
    at += block.length + SEAL_BYTES;
  }
  return sealed;
}

/** Cuts a run of sealed blocks apart, without copying. */
export function splitSealed(sealed: Uint8Array, blockSize: number): Uint8Array[] {
  const step = blockSize + SEAL_BYTES;
  return Array.from({ length: Math.ceil(sealed.length / step) }, (_, i) => sealed.subarray(i * step, (i + 1) * step));
}

/** Verifies a run of sealed blocks and closes the gaps between them, in place. Without a `file`, it is the manifest. */
export function unseal(sealed: Uint8Array, blockSize: number, file?: number, first = 0): Uint8Array {
  let length = 0;
  for (const [n, block] of splitSealed(sealed, blockSize).entries()) {
    const size = block.length - SEAL_BYTES;
    if (size < 0 || viewOf(block).getUint32(size, true) !== checksum(block.subarray(0, size)))
      throw corrupt(`${file === undefined ? "the manifest" : `block ${first + n} of file ${file}`} fails its checksum`);
    sealed.copyWithin(length, length + n * SEAL_BYTES, length + n * SEAL_BYTES + size);
    length += size;
  }
  return sealed.subarray(0, length);
}
