import { corrupt } from "../errors.ts";
import { type BlockRun, type BlockSource, sealedLength, unseal } from "../storage/store.ts";
import { type Extent, type Footer, PACK_BLOCK, type RandomAccess, readFooter } from "./format.ts";

/** On a disk a few more bytes cost nothing, and fewer, larger blocks are quicker to cache. */
export const LOCAL_BLOCK = 16 * PACK_BLOCK;

/** Reads blocks of `blockSize`, each made of one or more of the pack's own. */
export function readRuns(
  access: RandomAccess,
  files: ReadonlyMap<number, Extent>,
  runs: readonly BlockRun[],
  blockSize: number,
): Promise<Uint8Array>[] {
  const factor = blockSize / PACK_BLOCK;
  const read = async ({ file, first, count }: BlockRun): Promise<Uint8Array> => {
    const extent = files.get(file);
    const from = sealedLength(first * blockSize, PACK_BLOCK);
    const to = sealedLength(Math.min((first + count) * blockSize, extent?.size ?? 0), PACK_BLOCK);
    if (!extent || from >= to) throw corrupt(`${access.name} lacks block ${first * factor} of file ${file}`);
    return unseal(await access.read(extent.offset + from, to - from), PACK_BLOCK, file, first * factor);
  };
  return runs.map(read);
}

/** A pack, read where it lies, as it was when it was opened. */
export class PackSource implements BlockSource {
  readonly blockSize: number;
  private readonly access: RandomAccess;
  private readonly footer: Footer;

  static async open(access: RandomAccess): Promise<PackSource> {
    try {
      return new PackSource(access, await readFooter(access));
    } catch (error) {
      await access.close();
      throw error;
    }
  }

  private constructor(access: RandomAccess, footer: Footer) {
    this.access = access;
    this.footer = footer;
    this.blockSize = access.isRemote ? PACK_BLOCK : LOCAL_BLOCK;
  }

  async readManifest(): Promise<Uint8Array> {
    return this.footer.manifest;
  }

  readBlocks(runs: readonly BlockRun[]): Promise<Uint8Array>[] {
    return readRuns(this.access, this.footer.files, runs, this.blockSize);
  }

  close(): Promise<void> {
    return this.access.close();
  }
}

export function blobAccess(blob: Blob): RandomAccess {
  return {
    name: "name" in blob && typeof blob.name === "string" && blob.name !== "" ? blob.name : "The file",
    size: async () => blob.size,
    read: async (offset, length) => new Uint8Array(await blob.slice(offset, offset + length).arrayBuffer()),
    close: async () => {},
  };
}
