import fs from "node:fs";
import { launchChromium } from "../support/chromium.js";

/** Opens a page in a newly started Chromium on this profile, and closes the browser after `work`. */
export async function inBrowser(profile, url, work) {
  const context = await launchChromium(profile, {
    args: ["--enable-blink-features=ForceEagerMeasureMemory"],
    acceptDownloads: true,
  });
  try {
    const [page] = context.pages();
    page.setDefaultTimeout(0);
    await page.goto(url, { waitUntil: "domcontentloaded" });
    return await work(page, context);
  } finally {
    await context.close();
  }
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
