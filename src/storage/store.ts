/**
 * What the engine asks of a platform's storage. A store holds one manifest and numbered files that never change.
 * It cuts a file into blocks of a size that suits it, and follows each block with its checksum.
 */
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
  /** The blocks of each run, verified, in one round trip where the platform allows. */
  readBlocks(runs: readonly BlockRun[]): Promise<Uint8Array[][]>;
  close(): Promise<void>;
}

export interface Commit {
  manifest: Uint8Array;
  files: ReadonlyMap<number, Uint8Array>;
  /** Every file that stays; the store frees the others. */
  keep: ReadonlySet<number>;
}

export interface BlockStore extends BlockSource {
  /** Makes the caller the only writer until it calls the function that it is given. */
  lock(): Promise<() => Promise<void>>;
  /** Writes a file that no manifest names yet. */
  stage(file: number, bytes: Uint8Array): Promise<void>;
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

/** Without a `file`, the block is the manifest. */
export function unseal(sealed: Uint8Array, file?: number, number?: number): Uint8Array {
  const end = sealed.length - SEAL_BYTES;
  const block = sealed.subarray(0, Math.max(0, end));
  const view = new DataView(sealed.buffer, sealed.byteOffset, sealed.length);
  if (end < 0 || view.getUint32(end, true) !== checksum(block))
    throw corrupt(`${file === undefined ? "the manifest" : `block ${number} of file ${file}`} fails its checksum`);
  return block;
}
