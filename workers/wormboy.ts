import { systemClock } from "../src/crawl/clock.ts";
import { WormPool, type WormSpawner, wormsFor } from "../src/crawl/pool.ts";

import type { WormeryEvent } from "../src/engine/events.ts";
import { loadCore } from "../src/engine/setup.ts";
import { Wormboy } from "../src/engine/wormboy.ts";
import { ownEndpoint } from "../src/platform/browser/endpoint.ts";
import { IdbStore } from "../src/platform/browser/idb-store.ts";
import type { Network, Scripts } from "../src/platform/browser/open.ts";
import { pause } from "../src/platform/browser/pause.ts";
import { bundling } from "../src/platform/bundling.ts";
import { openRemotePack } from "../src/platform/http-ranges.ts";
import { serve } from "../src/platform/rpc.ts";
import { connectWorm } from "../src/platform/worm-client.ts";

serve(ownEndpoint(), async (name: string, scripts: Scripts, first: Network, emit: (event: WormeryEvent) => void) => {
  let network = first;
  const spawn: WormSpawner = (onCrash) => {
    const worker = new Worker(scripts.worm, { type: "module" });
    worker.addEventListener("error", (event) => {
      event.preventDefault();
      onCrash(event.message || "its script could not be loaded");
    });
    return {
      worm: connectWorm(bundling(worker, pause), { ...network, pdfScript: scripts.pdf }),
      terminate: () => worker.terminate(),
    };
  };
  const pool = new WormPool(spawn, wormsFor(navigator.hardwareConcurrency));
  await loadCore();
  const wormboy = new Wormboy({
    store: new IdbStore(name),
    pool,
    clock: systemClock,
    pause,
    openPack: openRemotePack,
    emit,
  });
  return Object.assign(wormboy, {
    setNetwork(next: Network): void {
      network = next;
      pool.retire();
    },
  });
});
