import { mkdtempSync, rmSync } from "node:fs";
import { open } from "node:fs/promises";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";

import type { WormeryEvent } from "../../engine/events.ts";
import { Searcher } from "../../engine/searcher.ts";
import { loadCore } from "../../engine/setup.ts";
import type { Wormboy } from "../../engine/wormboy.ts";
import { createWormery, type Wormery } from "../../engine/wormery.ts";
import { PackSource } from "../../pack/source.ts";
import type { BlockSource } from "../../storage/store.ts";
import { isWeb, seedCandidates } from "../../url/address.ts";
import { openRemotePack } from "../http-ranges.ts";
import { deferred } from "../rpc.ts";
import { connectWorm } from "../worm-client.ts";
import { diskError, fileAccess } from "./disk.ts";
import { PackFile } from "./pack-file.ts";

export interface NodeNetwork {
  /** Private hosts that may be fetched, as HOST or HOST:PORT. Those of the seeds given to `crawl` always may. */
  allowPrivate?: string[];
  /** A URL or mail address for the User-Agent. */
  contact?: string;
}

export interface NodeOptions extends NodeNetwork {
  /** The pack to keep the index in. It is made on the first write. Without one, the index ends with the process. */
  path?: string;
}

async function openPack(location: string): Promise<BlockSource> {
  if (isWeb(location)) return openRemotePack(location);
  const handle = await open(location, "r").catch((error: unknown) => Promise.reject(diskError(error, location)));
  return PackSource.open(fileAccess(handle, location));
}

function temporaryPack(): { path: string; remove(): void } {
  const folder = mkdtempSync(join(tmpdir(), "wormery-"));
  const remove = (): void => {
    process.off("exit", remove);
    rmSync(folder, { recursive: true, force: true });
  };
  process.on("exit", remove);
  return { path: join(folder, "index.wormpack"), remove };
}

function placeOf(url: string): string {
  const { hostname, port, protocol } = new URL(url);
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

/** Returns at once. Searching runs on the calling thread, and worms on threads of their own. */
export function openWormery({ path, contact, allowPrivate = [] }: NodeOptions = {}): Wormery {
  const place = path === undefined ? temporaryPack() : { path, remove() {} };
  const store = new PackFile(place.path);
  const allowed = new Set(allowPrivate);
  let retireWorms = (): void => {};

  const loadWormboy = async (emit: (event: WormeryEvent) => void): Promise<Wormboy> => {
    const [{ Wormboy }, { WormPool, wormsFor }, { systemClock }, { startThread }] = await Promise.all([
      import("../../engine/wormboy.ts"),
      import("../../crawl/pool.ts"),
      import("../../crawl/clock.ts"),
      import("./threads.ts"),
      loadCore(),
    ]);
    const pool = new WormPool((onCrash) => {
      const thread = startThread("node-worm", onCrash);
      return {
        ...thread,
        worm: connectWorm(thread.endpoint, { allowPrivate: [...allowed], contact } satisfies NodeNetwork),
      };
    }, wormsFor(availableParallelism()));
    retireWorms = () => pool.retire();
    return new Wormboy({ store, pool, clock: systemClock, pause: setImmediate, openPack, emit });
  };

  const { wormery, emit } = createWormery({
    searcher: deferred(loadCore().then(() => new Searcher({ store, openPack, lingers: false }))),
    startWormboy: () => deferred(loadWormboy(emit)),
    share: (callback) => callback,
    keepsUp: false,
    close: () => store.close().finally(() => place.remove()),
  });
  return {
    ...wormery,
    async crawl(options) {
      const known = allowed.size;
      const seeds = Array.isArray(options?.seeds) ? options.seeds.filter((seed) => typeof seed === "string") : [];
      for (const url of seeds.flatMap(seedCandidates)) allowed.add(placeOf(url));
      if (allowed.size > known) retireWorms();
      return wormery.crawl(options);
    },
  };
}
