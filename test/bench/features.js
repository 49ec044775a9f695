// Every other feature on docs-15k with a Russian and a Chinese site, in the app, the library and the command.
import fs from "node:fs";
import { openWormery } from "../../dist/node/src/platform/node/index.js";
import { run, runJson, startServe } from "../support/command.js";
import { pdf } from "../support/files.js";
import { prose } from "../support/text.js";
import { call, fresh, inBrowser, shown } from "./browser.js";
import { figure, median, printTable, quantile, timed } from "./figures.js";
import { DOCS_15K } from "./shared.js";

const PARAGRAPH = (subject) =>
  `When the ${subject} is started it first reads its configuration, then opens a connection for each client and keeps a log of the errors that it meets, so that an administrator can find out later why a request was slow or failed.`;

/** For each feature, calls that are each made once. */
const searches = (queries, options = {}) => queries.map((query) => ["search", query, options]);
const FEATURES = {
  "Phrases of common words": searches(['"of the"', '"in the same"', '"is not a"', '"to be used"', '"if it is"']),
  "One-letter prefixes": searches(["s*", "c*", "p*", "a*", "п*"]),
  "First letters as typed": searches(["t", "d", "m", "re", "co"], { typing: true, facets: true }),
  Completions: ["e", "st", "b", "int", "f"].map((text) => ["complete", text]),
  Typos: searches(["sycnhronized", "conection pool", "paramter", "schedulr", "tarnsaction isolaton"], {
    correct: "all",
  }),
  "A pasted paragraph": searches(["server", "kernel", "program", "machine", "process"].map(PARAGRAPH)),
  "Same sentence, within N words": searches([
    "file SENTENCE error",
    "memory NEAR/3 page",
    "the SENTENCE class",
    "thread NEAR/5 lock",
    "value NEAR/2 null",
  ]),
  Filters: searches([
    "list url:util",
    "index lang:en",
    "class site:127.0.0.1/java.base/",
    "type:html",
    "title:table -drop",
  ]),
  Grouping: searches(["the", "method", "driver", "table", "string"], { group: ["site", "folder"], facets: true }),
  "Sorting by date": searches(["the", "value", "device", "query", "module"], { sort: "date" }),
  Images: searches(["diagram", "module graph", "icon", "значок", "example"], { images: true }),
  Russian: searches(["вставка таблицы", "как изменить формат ячеек", "диаграммы", "печать документа", "в"]),
  Chinese: searches(["插入表格", "如何更改单元格格式", "图表", "打印文档", "的"]),
};

async function measure(ask, reads) {
  const times = {};
  await ask("search", "start");
  for (const [feature, calls] of Object.entries({ ...FEATURES, "Reading a long page": reads })) {
    times[feature] = [];
    for (const each of calls) times[feature].push((await ask(...each)).ms);
  }
  return times;
}

/** Types into the box while a crawl runs, and gives each search's time and the main thread's long tasks. */
async function duringCrawl(page, seeds) {
  await page.evaluate((urls) => {
    window.longTasks = [];
    new PerformanceObserver((list) =>
      window.longTasks.push(...list.getEntries().map(({ duration }) => duration)),
    ).observe({ type: "longtask" });
    window.crawling = window.wormery.crawl({ seeds: urls, pace: "full" }).then(() => (window.crawled = true));
  }, seeds);
  await shown(page, "ready to search");
  const times = [];
  for (let n = 0; !(await page.evaluate(() => window.crawled)); n++) {
    const query = ["thread pool", "memory map", "create table", "sorted list"][n % 4];
    await page.$eval("input[type=search]", (box) => {
      box.focus();
      box.select();
    });
    await page.keyboard.type(query, { delay: 120 });
    times.push((await call(page, "search", `${query} ${["size", "error", "value"][n % 3]}`)).ms);
  }
  return { times, longTasks: await page.evaluate(() => window.longTasks) };
}

export async function features(data) {
  const seeds = await data.serve([...DOCS_15K, "office-ru", "office-zh"]);
  const reads = [
    `${seeds[1]}library/stdtypes.html`,
    `${seeds[1]}library/os.html`,
    `${seeds[3]}java.desktop/java/awt/Component.html`,
  ].map((url) => ["read", url, "the value"]);
  const [pack, profile] = [data.scratch("features.wormpack"), fresh(data.scratch("profile"))];
  const server = await startServe(seeds.flatMap((seed) => ["--allow-private", new URL(seed).host]));
  const crawl = await inBrowser(profile, server.url, (page) => duringCrawl(page, seeds));
  const upkeep = async (ask) => {
    const sites = (await ask("sites")).result;
    const listings = [];
    for (const filter of ["java", "j", "util", "404", "html"])
      listings.push((await ask("pages", { limit: 50, filter })).ms);
    const idOf = (seed) => sites.find(({ rules }) => rules.roots[0] === seed).id;
    return {
      "Refreshing an unchanged site of 3,184 pages": [(await ask("refresh", { sites: [idOf(seeds[2])] })).ms],
      "Filtering the list of all URLs": listings,
      "Checking the index": [(await ask("check")).ms],
      "Removing a site, with the merge and the citation index": [(await ask("removeSite", idOf(seeds[0]))).ms],
    };
  };
  const app = await inBrowser(profile, server.url, async (page) => {
    const ask = (...args) => call(page, ...args);
    return { ...(await measure(ask, reads)), ...(await upkeep(ask)) };
  }).finally(server.stop);

  await runJson(["crawl", ...seeds, "--pace", "full", "--out", pack]);
  const commands = [];
  for (const args of [["--version"], ["search", pack, "thread pool"], ["stats", pack]]) {
    const times = [];
    for (let n = 0; n < 5; n++) times.push((await timed(() => run(args))).ms);
    commands.push([`wormery ${args[0]}`, figure(median(times))]);
  }
  fs.writeFileSync(data.scratch("long.pdf"), pdf("Long", ...Array.from({ length: 500 }, (_, n) => prose(n, 12))));
  commands.push([
    "wormery index, a PDF of 500 sheets",
    figure((await timed(() => runJson(["index", data.scratch("long.pdf"), "--out", data.scratch("pdf.wormpack")]))).ms),
  ]);

  const wormery = openWormery({ path: pack, allowPrivate: ["127.0.0.1"] });
  const ask = (method, ...args) => timed(() => wormery[method](...args));
  const library = { ...(await measure(ask, reads)), ...(await upkeep(ask)) };
  await wormery.close();

  const cell = (times) =>
    times.length > 1 ? `${figure(median(times))} / ${figure(Math.max(...times))}` : figure(times[0]);
  printTable(
    "Other features, median / slowest (ms)",
    ["", "App", "Library in Node"],
    [
      ...Object.keys(app).map((feature) => [feature, cell(app[feature]), cell(library[feature])]),
      [
        "Searching during a crawl at full pace, p50 / p95",
        `${figure(median(crawl.times))} / ${figure(quantile(crawl.times, 0.95))}`,
        "–",
      ],
      ["Main-thread tasks over 50 ms while typing during it", crawl.longTasks.map(figure).join(", ") || "none", "–"],
    ],
  );
  printTable("The command, from start to exit (ms)", ["", ""], commands);
}
