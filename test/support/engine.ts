// The engine from source on one thread, over a real pack file and real HTTP, with room to inject faults.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { systemClock } from "../../src/crawl/clock.ts";
import { WormPool } from "../../src/crawl/pool.ts";
import { Worm } from "../../src/crawl/worm.ts";
import { Searcher } from "../../src/engine/searcher.ts";
import { loadCore } from "../../src/engine/setup.ts";
import { Wormboy } from "../../src/engine/wormboy.ts";
import { createWormery } from "../../src/engine/wormery.ts";
import { blobAccess, PackSource } from "../../src/pack/source.ts";
import { openRemotePack } from "../../src/platform/http-ranges.ts";
import { PackFile } from "../../src/platform/node/pack-file.ts";
import { deferred } from "../../src/platform/rpc.ts";
import { Guard } from "../../src/proxy/guard.ts";
import { HttpFetcher } from "../../src/proxy/http-fetcher.ts";

await loadCore();

export function scratch(name = "") {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "wormery-test-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return path.join(folder, name);
}

const openPack = async (location) =>
  location.startsWith("http")
    ? openRemotePack(location)
    : PackSource.open(blobAccess(fs.existsSync(location) ? await fs.openAsBlob(location) : new Blob([])));

/** Every name resolves to loopback. Unless `checked` is false, the whole index is walked by the checker when the test ends. */
export function openEngine({
  file = scratch("index.wormpack"),
  wrapStore = (store) => store,
  wrapWorm = (worm) => worm,
  clock = systemClock,
  patienceMs,
  checked = true,
} = {}) {
  const store = wrapStore(new PackFile(file));
  const fetcher = new HttpFetcher({ guard: new Guard(["127.0.0.1"], async () => ["127.0.0.1"]) });
  const spawn = (onCrash) => {
    const worm = new Worm(
      (request) => fetcher.fetch(request),
      () => Promise.reject(new Error("PDFs need a thread.")),
    );
    return { worm: deferred(Promise.resolve(wrapWorm(worm, onCrash))), terminate() {} };
  };
  const pool = new WormPool(spawn, 2, patienceMs);
  const { wormery, emit } = createWormery({
    searcher: deferred(Promise.resolve(new Searcher({ store, openPack, lingers: false }))),
    startWormboy: () =>
      deferred(Promise.resolve(new Wormboy({ store, pool, clock, pause: setImmediate, openPack, emit }))),
    share: (callback) => callback,
    keepsUp: false,
    close: () => Promise.all([store.close(), fetcher.close()]),
  });
  let isOpen = true;
  const close = async () => {
    if (!isOpen) return;
    isOpen = false;
    const faults = checked ? await wormery.check() : [];
    await wormery.close();
    expect(faults).toEqual([]);
  };
  onTestFinished(close);
  return {
    ...wormery,
    file,
    close,
    crawlSite: (seed, options) => wormery.crawl({ seeds: [seed], pace: "full", ...options }),
    /** The paths of a query's hits, in order. */
    paths: async (query, options) => (await wormery.search(query, options)).hits.map(({ url }) => pathOf(url)),
    /** The paths of the hits that have all the words. */
    full: async (query, options) =>
      (await wormery.search(query, { limit: 1000, ...options })).hits
        .filter((hit) => !hit.missing)
        .map(({ url }) => pathOf(url))
        .sort(),
    /** Each URL's outcome and reason, by path. */
    outcomes: async () =>
      Object.fromEntries(
        (await wormery.pages()).pages.map(({ url, outcome, reason }) => [pathOf(url), `${outcome}: ${reason}`]),
      ),
    indexed: async () => (await wormery.pages({ outcome: "indexed" })).pages.map(({ url }) => pathOf(url)),
  };
}

const pathOf = (url) => url.replace(/^\w+:\/\/[^/]*/, "");

/** An engine that holds these pages, each given by path as text, as HTML or as a whole document. */
export async function indexOf(pages, origin = "https://site.test") {
  const engine = openEngine();
  const documentOf = (page) =>
    typeof page !== "string" ? page : page.startsWith("<") ? { html: page } : { text: page };
  await engine.add(
    Object.entries(pages).map(([place, page]) => ({ url: new URL(place, origin).href, ...documentOf(page) })),
  );
  return engine;
}

/** A clock that a test can move forward. */
export function movableClock() {
  const clock = { ahead: 0, now: () => Date.now() + clock.ahead, sleep: (ms, signal) => systemClock.sleep(ms, signal) };
  return clock;
}
