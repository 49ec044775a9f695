// Takes a pack apart and puts it together again, with valid checksums round whatever a test has changed.
import { concatBytes, fromUtf8, toUtf8 } from "../../src/codec/bytes.ts";
import { readFooter } from "../../src/pack/format.ts";
import { blobAccess, PackSource } from "../../src/pack/source.ts";
import { PackStream } from "../../src/pack/stream.ts";
import { CachedFiles } from "../../src/storage/files.ts";

export async function unpack(blob) {
  const footer = await readFooter(blobAccess(blob));
  const stored = new CachedFiles(await PackSource.open(blobAccess(blob)), 0);
  const files = new Map();
  for (const [file, { size }] of footer.files) files.set(file, (await stored.read(file, 0, size)).slice());
  return { files, extents: footer.files, manifest: JSON.parse(fromUtf8(footer.manifest)) };
}

export async function repack({ files, manifest }) {
  const parts = [];
  const stream = new PackStream(async (bytes) => void parts.push(bytes));
  for (const [file, bytes] of files) await stream.add(file, bytes);
  await stream.finish(toUtf8(JSON.stringify(manifest)));
  return new Blob([concatBytes(parts)]);
}

export const bytesOf = async (blob) => new Uint8Array(await blob.arrayBuffer());
