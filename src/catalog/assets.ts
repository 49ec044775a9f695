/** Favicons and content images. A file's directory is zstd(JSON): a list of [key of the URL, media type, size]. */
import * as v from "valibot";
import { concatBytes } from "../codec/bytes.ts";
import { compressJson, decompressJson } from "../codec/compression.ts";
import { corrupt } from "../errors.ts";
import type { Files } from "../storage/files.ts";
import { Count } from "../storage/sections.ts";
import type { AssetRecord } from "./site.ts";
import type { Transaction } from "./writer.ts";

export interface Asset {
  key: number;
  type: string;
  bytes: Uint8Array;
}

export const IMAGE_TYPE = /^image\/[\w.+-]+$/;
const Directory = v.array(v.tuple([Count, v.pipe(v.string(), v.regex(IMAGE_TYPE)), Count]));

export function putAssets(transaction: Transaction, assets: readonly Asset[]): AssetRecord {
  const directory = compressJson(assets.map(({ key, type, bytes }) => [key, type, bytes.length]));
  return {
    ...transaction.put(concatBytes([directory, ...assets.map((asset) => asset.bytes)])),
    directory: directory.length,
  };
}

/** For each key in the files, a function that reads its asset. A later file wins. */
export async function listAssets(
  files: Files,
  records: readonly AssetRecord[],
): Promise<Map<number, () => Promise<Asset>>> {
  const assets = new Map<number, () => Promise<Asset>>();
  for (const { file, directory } of records) {
    const listed = decompressJson(await files.read(file, 0, directory));
    if (!v.is(Directory, listed)) throw corrupt(`the directory of images in file ${file} is malformed`);
    let offset = directory;
    for (const [key, type, size] of listed) {
      const start = offset;
      assets.set(key, async () => ({ key, type, bytes: await files.read(file, start, size) }));
      offset += size;
    }
  }
  return assets;
}
