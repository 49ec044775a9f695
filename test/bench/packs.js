// Packs of docs-15k: import against crawling, a remote first query, shards; and memory on packs of two sizes.
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { openWormery } from "../../dist/node/src/platform/node/index.js";
import { run, runJson, startServe } from "../support/command.js";
import { serveFiles } from "../support/static.js";
import { call, fresh, inBrowser, installed, shown } from "./browser.js";
import { figure, median, printTable, timed } from "./figures.js";
import { withPeakMemory } from "./memory.js";
import { DOCS_15K } from "./shared.js";

/** Through the file input, as a user would, and then out again. */
async function roundTrip(data, server, pack) {
  return inBrowser(fresh(data.scratch("profile")), server.url, async (page, browser) => {
    await installed(page);
    await (await page.waitForSelector("input[type=file]")).uploadFile(pack);
    const button = await page.waitForSelector('::-p-aria([name="Import"][role="button"])');
    const imported = await withPeakMemory(browser, () =>
      timed(() => button.click().then(() => shown(page, "The pack was imported."))),
    );
    const exported = await withPeakMemory(browser, () =>
      timed(() => page.evaluate(async () => (await window.wormery.exportPack()).size)),
    );
    if (Math.abs(exported.result / fs.statSync(pack).size - 1) > 0.15)
      throw new Error(`The export has ${exported.result} bytes.`);
    return { imported, exported };
  });
}

/** Pages that do not compress, so that a large pack is quick to make. */
async function bulkyPack(path, megabytes) {
  const wormery = openWormery({ path });
  for (let n = 0; (await wormery.stats()).totalBytes < megabytes * 1e6; n++) {
    await wormery.add(
      Array.from({ length: 500 }, (_, page) => ({
        url: `https://bulk.invalid/${n}/${page}`,
        text: randomBytes(100_000).toString("hex"),
      })),
    );
  }
  await wormery.close();
  return path;
}

async function shardsAgree(data, seeds, whole, queries) {
  const shards = [1, 2, 3, 4].map((n) => data.scratch(`shard${n}.wormpack`));
  for (const [n, shard] of shards.entries())
    await runJson(["crawl", ...seeds, "--pace", "full", "--shard", `${n + 1}/4`, "--out", shard]);
  const merged = data.scratch("merged.wormpack");
  const { ms } = await timed(() => runJson(["merge", ...shards, "--out", merged]));
  const outputs = async (pack) => [
    (await run(["pages", pack, "--outcome", "indexed"])).stdout,
    ...(await run(["search", pack, "--queries", queries, "--json", "--no-snippets"])).stdout.trim().split("\n"),
  ];
  const [[pages, ...hits], [mergedPages, ...mergedHits]] = [await outputs(whole), await outputs(merged)];
  return `${figure(ms / 1000)} s; ${pages === mergedPages ? "the same" : "other"} pages; the same hits and scores for ${hits.filter((line, n) => line === mergedHits[n]).length} of ${hits.length} queries`;
}

export async function packs(data) {
  const seeds = await data.serve(DOCS_15K);
  const [pack, queries] = [data.scratch("whole.wormpack"), data.file("judged", "latency-queries.txt")];
  const server = await startServe(seeds.flatMap((seed) => ["--allow-private", new URL(seed).host]));
  const host = await serveFiles({ "/whole.wormpack": pack });
  try {
    const crawl = await timed(() => runJson(["crawl", ...seeds, "--pace", "full", "--out", pack]));
    const merge = await timed(() => runJson(["merge", pack, "--out", data.scratch("copy.wormpack")]));
    const appCrawl = await inBrowser(fresh(data.scratch("profile")), server.url, (page) =>
      call(page, "crawl", { seeds, pace: "full" }),
    );
    const { imported, exported } = await roundTrip(data, server, pack);
    const downloads = [];
    for (const query of data.lines("judged", "latency-queries.txt").slice(0, 30)) {
      host.sent = 0;
      await runJson(["search", `${host.origin}/whole.wormpack`, "--", query]);
      downloads.push(host.sent / 1e6);
    }
    const against = (ms, crawlMs) => `${figure(ms / 1000)} s, ${(crawlMs / ms).toFixed(1)}× faster than crawling`;
    const rows = [
      ["Import in the app", against(imported.ms, appCrawl.ms)],
      ["Import on the command line", against(merge.ms, crawl.ms)],
      ["Export in the app", `${figure(exported.ms / 1000)} s`],
      [
        "Downloaded by a first query on the remote pack, median / most of 30",
        `${figure(median(downloads))} / ${figure(Math.max(...downloads))} MB`,
      ],
      ["Four shards merged, against one crawl", await shardsAgree(data, seeds, pack, queries)],
    ];
    for (const megabytes of [280, 560]) {
      const bulky = await bulkyPack(data.scratch("bulky.wormpack"), megabytes);
      const trip = await roundTrip(data, server, bulky);
      rows.push([
        `Peak memory of the page's process for a pack of ${figure(fs.statSync(bulky).size / 1e6)} MB, import / export`,
        `${figure(trip.imported.peak)} / ${figure(trip.exported.peak)} MB`,
      ]);
    }
    printTable("Packs", ["", ""], rows);
  } finally {
    host.close();
    await server.stop();
  }
}
