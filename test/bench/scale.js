// Ten times docs-15k: the real sites and generated ones, in the app, against a tenth of the same mixture.
import { startServe } from "../support/command.js";
import { word } from "../support/text.js";
import { askAll, call, fresh, inBrowser, memoryOf } from "./browser.js";
import { figure, median, printTable, quantile } from "./figures.js";
import { mostAlive, withPeakMemory } from "./memory.js";
import { DOCS_15K } from "./shared.js";

async function measure(data, server, real, pages) {
  const seeds = [...(await data.serve(real)), ...(await data.generate({ count: 5, pages, words: 950 }))];
  const generated = Array.from({ length: 150 }, (_, n) =>
    [n % 7, n * 3, n * n]
      .slice(n % 3)
      .map((rank) => word(rank + 1))
      .join(" "),
  );
  const queries = [...(real === DOCS_15K ? data.lines("judged", "latency-queries.txt") : []), ...generated];
  const profile = fresh(data.scratch("profile"));
  const { ms, peak } = await inBrowser(profile, server.url, (page, browser) =>
    withPeakMemory(browser, () => call(page, "crawl", { seeds, pace: "full" })),
  );
  // Counting what is alive collects the garbage, so it gets a crawl of its own.
  const alive = await inBrowser(fresh(data.scratch("counted")), server.url, (page) =>
    mostAlive(page, call(page, "crawl", { seeds, pace: "full" })),
  );
  return inBrowser(profile, server.url, async (page) => {
    const { reopen, times } = await askAll(page, queries, true);
    const [memory, { result: stats }] = [await memoryOf(page), await call(page, "stats")];
    return [
      stats.pages.toLocaleString("en"),
      ...[
        stats.textBytes / 1e6,
        ms / 1000,
        ms / stats.pages,
        peak,
        alive,
        reopen,
        median(times),
        quantile(times, 0.95),
        memory,
      ].map(figure),
    ];
  });
}

export async function scale(data) {
  const server = await startServe(["--allow-private", "127.0.0.1"]);
  try {
    const columns = [await measure(data, server, ["postgres"], 2770), await measure(data, server, DOCS_15K, 27_010)];
    const labels = [
      "Pages",
      "Text (MB)",
      "Crawl (s)",
      "For each page (ms)",
      "Peak resident size of the page's process while crawling (MB)",
      "Most memory in use while crawling (MB)",
      "Reopening (ms)",
      "Query with snippets, p50 (ms)",
      "Query with snippets, p95 (ms)",
      "Memory after the queries (MB)",
    ];
    printTable(
      "Ten times the size",
      ["", "A tenth", "The whole"],
      labels.map((label, n) => [label, ...columns.map((column) => column[n])]),
    );
  } finally {
    await server.stop();
  }
}
