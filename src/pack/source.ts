import { corrupt } from "../errors.ts";
import { type BlockRun, type BlockSource, SEAL_BYTES, sealedLength, splitSealed } from "../storage/store.ts";
import { type Extent, type Footer, PACK_BLOCK, type RandomAccess, readFooter } from "./format.ts";

export function readRuns(
  access: RandomAccess,
  files: ReadonlyMap<number, Extent>,
  runs: readonly BlockRun[],
): Promise<Uint8Array[][]> {
  const read = async ({ file, first, count }: BlockRun): Promise<Uint8Array[]> => {
    const extent = files.get(file);
    const from = first * (PACK_BLOCK + SEAL_BYTES);
    const to = Math.min((first + count) * (PACK_BLOCK + SEAL_BYTES), sealedLength(extent?.size ?? 0, PACK_BLOCK));
    if (!extent || from >= to) throw corrupt(`${access.name} lacks block ${first} of file ${file}`);
    return splitSealed(await access.read(extent.offset + from, to - from), PACK_BLOCK);
  };
  return Promise.all(runs.map(read));
}

/** A pack, read where it lies, as it was when it was opened. */
export class PackSource implements BlockSource {
  readonly blockSize = PACK_BLOCK;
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
  }

  async readManifest(): Promise<Uint8Array> {
    return this.footer.manifest;
  }

  readBlocks(runs: readonly BlockRun[]): Promise<Uint8Array[][]> {
    return readRuns(this.access, this.footer.files, runs);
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
