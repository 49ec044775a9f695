import * as zstd from "@bokuweb/zstd-wasm";
import { corrupt } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { fromUtf8, toUtf8, viewOf } from "./bytes.ts";

const LEVEL = 3;
const MAGIC = 0xfd2fb528;

let loading: Promise<void> | undefined;

export function loadCompression(): Promise<void> {
  loading ??= zstd.init();
  return loading;
}

/** One Zstandard frame. */
export function compress(bytes: Uint8Array, level = LEVEL): Uint8Array {
  return zstd.compress(bytes, level);
}

export function decompress(frame: Uint8Array): Uint8Array {
  if (!(claimedSize(frame) <= LIMITS.frameBytes)) throw corrupt("a compressed frame has an impossible header");
  try {
    return zstd.decompress(frame);
  } catch (error) {
    throw corrupt("a compressed frame does not open", error);
  }
}

export function compressJson(value: unknown): Uint8Array {
  return compress(toUtf8(JSON.stringify(value)));
}

export function decompressJson(frame: Uint8Array): unknown {
  return JSON.parse(fromUtf8(decompress(frame)));
}

/** Frame_Content_Size of RFC 8878, or NaN for a header that `compress` would not write. */
function claimedSize(frame: Uint8Array): number {
  const view = viewOf(frame);
  if (frame.length < 9 || view.getUint32(0, true) !== MAGIC || (frame[4] & 3) !== 0) return Number.NaN;
  const singleSegment = (frame[4] & 0x20) !== 0;
  const at = singleSegment ? 5 : 6;
  const width = frame[4] >>> 6;
  if (width === 0) return singleSegment ? frame[at] : Number.NaN;
  if (width === 1) return view.getUint16(at, true) + 256;
  return width === 2 && frame.length >= at + 4 ? view.getUint32(at, true) : Number.NaN;
}
