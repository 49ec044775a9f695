// Wormery beside its peers on docs-15k, in one Chromium, each on an on-disk profile of its own.
import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { runJson, startServe } from "../support/command.js";
import { serveFiles } from "../support/static.js";
import { askAll, call, fresh, inBrowser, installed, memoryOf } from "./browser.js";
import { extractedPages } from "./corpus.js";
import { figure, median, printTable, quantile, timed } from "./figures.js";
import { DOCS_15K } from "./shared.js";

const PEERS = fileURLToPath(new URL("peers", import.meta.url));
const ISOLATED = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
  "access-control-allow-origin": "*",
};
const NAMES = {
  wormery: "Wormery",
  fts5: "SQLite FTS5",
  pagefind: "Pagefind",
  minisearch: "MiniSearch",
  flexsearch: "FlexSearch",
};
const ROWS = {
  crawlApp: "URLs to a searchable index, in the app (s)",
  crawlCommand: "The same on the command line (s)",
  build: "Extracted text to a committed index (s)",
  snippets50: "Top 10 with snippets, p50 (ms)",
  snippets95: "Top 10 with snippets, p95 (ms)",
  bare50: "Top 10 without snippets, p50 (ms)",
  bare95: "Top 10 without snippets, p95 (ms)",
  reopen: "Reopening, to the first hits (ms)",
  index: "Index with positions (% of the text)",
  stored: "All that is stored (MB)",
  memory: "Memory after the queries (MB)",
};

function sizeOf(folder) {
  return fs
    .readdirSync(folder, { recursive: true })
    .map((name) => fs.statSync(path.join(folder, name)))
    .reduce((sum, facts) => sum + (facts.isFile() ? facts.size : 0), 0);
}

/** Each set of queries runs in a browser that has just been started. */
async function searching(profile, url, queries, hasSnippets) {
  const figures = {};
  for (const snippets of hasSnippets ? [false, true] : [false]) {
    await inBrowser(profile, url, async (page) => {
      const { reopen, times } = await askAll(page, queries, snippets);
      const name = snippets ? "snippets" : "bare";
      Object.assign(figures, {
        reopen,
        [`${name}50`]: median(times),
        [`${name}95`]: quantile(times, 0.95),
        memory: await memoryOf(page),
      });
    });
  }
  return figures;
}

async function wormery({ data, seeds, queries, host }) {
  const server = await startServe(seeds.flatMap((seed) => ["--allow-private", new URL(seed).host]));
  try {
    const profile = fresh(data.scratch("wormery"));
    const [crawl, { result: stats }] = await inBrowser(profile, server.url, async (page) => {
      await installed(page);
      return [await call(page, "crawl", { seeds, pace: "full" }), await call(page, "stats")];
    });
    const figures = await searching(profile, server.url, queries, true);
    const build = await inBrowser(fresh(profile), server.url, (page) =>
      page.evaluate(async (url) => {
        const documents = (await (await fetch(url)).json()).map(({ url: address, title, text }) => ({
          url: address,
          title,
          text,
        }));
        await navigator.serviceWorker.ready;
        const start = performance.now();
        await window.wormery.add(documents);
        return performance.now() - start;
      }, `${host.origin}/documents.json`),
    );
    const command = await timed(() =>
      runJson(["crawl", ...seeds, "--pace", "full", "--out", fresh(data.scratch("speed.wormpack"))]),
    );
    if (command.result.indexed !== stats.pages)
      throw new Error(`The app indexed ${stats.pages} pages, and the command ${command.result.indexed}.`);
    return {
      ...figures,
      crawlApp: crawl.ms / 1000,
      crawlCommand: command.ms / 1000,
      build: build / 1000,
      index: (100 * stats.indexBytes) / stats.textBytes,
      stored: stats.totalBytes / 1e6,
    };
  } finally {
    await server.stop();
  }
}

async function pagefind({ data, seeds, queries, host, textBytes }) {
  const site = fresh(data.scratch("site"));
  const lists = await Promise.all(
    seeds.map(async (seed) => (await (await fetch(`${seed}sitemap.xml`)).text()).match(/(?<=<loc>)[^<]+/g)),
  );
  const { ms } = await timed(() => {
    execFileSync(
      "wget",
      ["--quiet", "--no-proxy", "--force-directories", "--directory-prefix", site, "--input-file", "-"],
      { input: lists.flat().join("\n") },
    );
    execFileSync(path.join(PEERS, "node_modules/.bin/pagefind"), ["--site", site, "--silent"], { stdio: "ignore" });
  });
  const figures = await searching(fresh(data.scratch("peer")), `${host.origin}/?pagefind`, queries, true);
  const sizes = {
    stored: sizeOf(path.join(site, "pagefind")) / 1e6,
    index: (100 * sizeOf(path.join(site, "pagefind/index"))) / textBytes,
  };
  return { ...figures, ...sizes, crawlApp: ms / 1000, crawlCommand: ms / 1000 };
}

async function inWorker({ data, queries, host, textBytes }, name) {
  const profile = fresh(data.scratch("peer"));
  const { ms, stored, index } = await inBrowser(profile, `${host.origin}/?${name}#build`, (page) =>
    page.evaluate(() => window.peer.build()),
  );
  return {
    ...(await searching(profile, `${host.origin}/?${name}`, queries, name === "fts5")),
    build: ms / 1000,
    stored: stored / 1e6,
    index: index && (100 * index) / textBytes,
  };
}

export async function speed(data, { runs, engines = Object.keys(NAMES) }) {
  if (!fs.existsSync(path.join(PEERS, "node_modules")))
    execSync("npm ci --no-audit --no-fund", { cwd: PEERS, stdio: ["ignore", 2, 2] });
  const documents = await extractedPages(data, DOCS_15K);
  fs.writeFileSync(data.scratch("documents.json"), JSON.stringify(documents));
  const textBytes = documents.splice(0).reduce((sum, { title, text }) => sum + Buffer.byteLength(title + text), 0);
  const host = await serveFiles(
    { "/documents.json": data.scratch("documents.json"), "/pagefind/": data.scratch("site/pagefind"), "/": PEERS },
    ISOLATED,
  );
  const setting = {
    data,
    host,
    textBytes,
    seeds: await data.serve(DOCS_15K),
    queries: data.lines("judged", "latency-queries.txt"),
  };

  const results = new Map(engines.map((name) => [name, []]));
  try {
    for (let run = 0; run < runs; run++)
      for (const name of engines)
        results.get(name).push(await ({ wormery, pagefind }[name] ?? inWorker)(setting, name));
  } finally {
    host.close();
  }
  const rows = Object.entries(ROWS).map(([row, label]) => {
    const [own, ...peers] = engines.map((name) => median(results.get(name).map((result) => result[row])));
    return [
      label,
      figure(own),
      ...peers.map((peer) => (peer === undefined ? "–" : `${figure(peer)} (${(peer / own).toFixed(1)}×)`)),
    ];
  });
  printTable(`Speed and size on docs-15k, medians of ${runs}`, ["", ...engines.map((name) => NAMES[name])], rows);
}
