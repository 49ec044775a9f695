import { loadCompression } from "../codec/compression.ts";
import { loadHashes } from "../codec/hash.ts";
import { loadStemmers } from "../text/stems.ts";

/** Loads the WebAssembly libraries. Each thread does so once, before it touches the core. */
export async function loadCore(): Promise<void> {
  await Promise.all([loadHashes(), loadCompression(), loadStemmers()]);
}
