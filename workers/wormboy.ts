import { systemClock } from "../src/crawl/clock.ts";
import { WormPool, type WormSpawner, wormsFor } from "../src/crawl/pool.ts";
import type { Worm } from "../src/crawl/worm.ts";
import type { WormeryEvent } from "../src/engine/events.ts";
import { loadCore } from "../src/engine/setup.ts";
import { Wormboy } from "../src/engine/wormboy.ts";
import { ownEndpoint } from "../src/platform/browser/endpoint.ts";
import { IdbStore } from "../src/platform/browser/idb-store.ts";
import type { Network, Scripts } from "../src/platform/browser/open.ts";
import { openPack, pause } from "../src/platform/browser/parts.ts";
import { connect, serve } from "../src/platform/rpc.ts";

serve(ownEndpoint(), async (name: string, scripts: Scripts, first: Network, emit: (event: WormeryEvent) => void) => {
  let network = first;
  const spawn: WormSpawner = (onCrash) => {
    const worker = new Worker(scripts.worm, { type: "module" });
    worker.addEventListener("error", (event) => {
      event.preventDefault();
      onCrash(event.message || "its script could not be loaded");
    });
    return { worm: connect<Worm>(worker, { ...network, pdfScript: scripts.pdf }), terminate: () => worker.terminate() };
  };
  const pool = new WormPool(spawn, wormsFor(navigator.hardwareConcurrency));
  await loadCore();
  const wormboy = new Wormboy({ store: new IdbStore(name), pool, clock: systemClock, pause, openPack, emit });
  return Object.assign(wormboy, {
    setNetwork(next: Network): void {
      network = next;
      pool.retire();
    },
  });
});
