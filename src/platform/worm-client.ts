import { type Endpoint, transfer } from "comlink";
import type { RemoteWorm } from "../crawl/pool.ts";
import type { Worm } from "../crawl/worm.ts";
import { connect } from "./rpc.ts";

/** The worm at the other end. The files of a merge are handed over, not copied. */
export function connectWorm(endpoint: Endpoint, settings: object): RemoteWorm {
  const { fetch, visit, flush, endRun, build, merge } = connect<Worm>(endpoint, settings);
  const buffersOf = (files: ReadonlyMap<number, Uint8Array>): ArrayBuffer[] =>
    Array.from(files.values(), ({ buffer }) => buffer as ArrayBuffer);
  return {
    fetch,
    visit,
    flush,
    endRun,
    build,
    merge: (files, records) => merge(transfer(files, buffersOf(files)), records),
  };
}
