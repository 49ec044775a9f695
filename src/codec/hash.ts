import xxhash, { type XXHashAPI } from "xxhash-wasm";

let hasher: XXHashAPI;
let loading: Promise<void> | undefined;

export function loadHashes(): Promise<void> {
  loading ??= xxhash().then((api) => {
    hasher = api;
  });
  return loading;
}

/** XXH32 with seed 0. */
export function checksum(bytes: Uint8Array): number {
  return hasher.h32Raw(bytes);
}

/** The top 53 bits of XXH64, so that it is an exact JavaScript number. */
export function fingerprint(text: string): number {
  return Number(hasher.h64(text) >> 11n);
}

/** Spreads the bits of a 32-bit integer. */
export function scramble(value: number): number {
  const mixed = Math.imul(value ^ (value >>> 16), 0x7feb352d);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0x846ca68b);
  return again ^ (again >>> 16);
}
