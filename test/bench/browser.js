import fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import puppeteer from "puppeteer-core";
import { findChromium, QUIET } from "../support/chromium.js";

/** A browser that has just been launched keeps both cores busy with its own start for about a second. */
const SETTLE_MS = 2000;

/**
 * Opens a page in a newly started Chromium on this profile, and closes the browser after `work`. Playwright is not used
 * here, because it always inspects the network, which copies every reply to the driver and slows a crawl by a sixth.
 */
export async function inBrowser(profile, url, work) {
  const browser = await puppeteer.launch({
    executablePath: findChromium(),
    userDataDir: profile,
    networkEnabled: false,
    protocolTimeout: 0,
    defaultViewport: { width: 1200, height: 800 },
    args: [...QUIET, "--no-sandbox", "--lang=en-US", "--enable-blink-features=ForceEagerMeasureMemory"],
  });
  try {
    const [page] = await browser.pages();
    page.setDefaultTimeout(0);
    await setTimeout(SETTLE_MS);
    await page.goto(url, { waitUntil: "domcontentloaded" });
    return await work(page, browser);
  } finally {
    await browser.close();
  }
}

/** Resolves once the app's files are in its service worker's cache. */
export function installed(page) {
  return page.evaluate(() => navigator.serviceWorker.ready.then(() => true));
}

export function shown(page, text) {
  return page.waitForFunction((wanted) => document.body.innerText.includes(wanted), { polling: 20 }, text);
}

export function fresh(folder) {
  fs.rmSync(folder, { recursive: true, force: true });
  return folder;
}

/** Megabytes held by the page and its workers, as the browser counts them after collecting garbage. */
export function memoryOf(page) {
  return page.evaluate(async () => (await performance.measureUserAgentSpecificMemory()).bytes / 1e6);
}

/** Calls a method of `window.wormery`, and gives its result with the milliseconds that it took in the page. */
export function call(page, method, ...args) {
  return page.evaluate(
    async ([name, values]) => {
      const start = performance.now();
      const result = await window.wormery[name](...values);
      return { result, ms: performance.now() - start };
    },
    [method, args],
  );
}

/** Asks each query once. The first is timed from the start of navigation, and the others from their call. */
export function askAll(page, queries, snippets) {
  return page.evaluate(
    async ([all, withSnippets]) => {
      const ask = window.peer
        ? (query) => window.peer.search(query, withSnippets)
        : async (query) => (await window.wormery.search(query, { snippets: withSnippets })).hits;
      await ask("search");
      const reopen = performance.now();
      const times = [];
      let answered = 0;
      for (const query of all) {
        const start = performance.now();
        answered += Number((await ask(query)).length > 0);
        times.push(performance.now() - start);
      }
      if (answered < all.length * 0.9) throw new Error(`Only ${answered} of ${all.length} queries had hits.`);
      return { reopen, times };
    },
    [queries, snippets],
  );
}
