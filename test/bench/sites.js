// Every real site crawled whole, with each of its pages accounted for.
import fs from "node:fs";
import path from "node:path";
import { readBytes } from "../../dist/node/src/page/formats.js";
import { startServe } from "../support/command.js";
import { fresh, inBrowser } from "./browser.js";
import { figure, printTable, timed } from "./figures.js";
import { crawled } from "./judged.js";

async function textOf(folder, url) {
  const { title, body } = await readBytes(
    fs.readFileSync(path.join(folder, decodeURIComponent(new URL(url).pathname).replace(/\/$/, "/index.html"))),
    "html",
    "",
  );
  return [title, ...body.map(({ text }) => text)].join(" ");
}

async function accountFor(data, name, seed) {
  const { result: wormery, ms } = await timed(() => crawled(fresh(data.scratch("site.wormpack")), [seed]));
  const outcomes = new Map((await wormery.pages()).pages.map((page) => [decodeURIComponent(page.url), page]));
  const faults = await wormery.check();
  await wormery.close();
  const folder = data.folderOf(name);
  const pages = data.pagesOf(name).map((page) => outcomes.get(seed + page) ?? { outcome: "unmet" });
  let wrongCopies = 0;
  for (const { url, reason } of pages.filter(({ outcome }) => outcome === "duplicate")) {
    wrongCopies += Number((await textOf(folder, url)) !== (await textOf(folder, /http\S+(?=\.$)/.exec(reason)[0])));
  }
  const count = (...wanted) => pages.filter(({ outcome }) => wanted.includes(outcome)).length;
  return [
    name,
    pages.length,
    count("indexed"),
    count("duplicate"),
    count("redirect"),
    count("skipped"),
    count("failed", "unmet", "queued") + wrongCopies + faults.length,
    figure(ms / 1000),
  ];
}

/** In the app, by links alone: the wait for the first searchable page at the default pace, then the whole site. */
async function byLinks(data, name, seed) {
  const server = await startServe(["--allow-private", new URL(seed).host]);
  const [ms, { indexed, duplicates, queued }] = await inBrowser(fresh(data.scratch("profile")), server.url, (page) =>
    page.evaluate(async (url) => {
      const start = performance.now();
      const crawl = window.wormery.crawl({ seeds: [url], sitemaps: false });
      while ((await window.wormery.search("documentation")).total === 0)
        await new Promise((resolve) => setTimeout(resolve, 20));
      const first = performance.now() - start;
      await Promise.all([crawl, window.wormery.pause()]);
      return [first, await window.wormery.crawl({ seeds: [url], pace: "full" })];
    }, seed),
  ).finally(server.stop);
  return [name, figure(ms), indexed, duplicates, queued];
}

export async function sites(data) {
  const names = Object.keys(data.json("sites", "sites.json"));
  const seeds = await data.serve(names);
  const [whole, linked] = [[], []];
  for (const [n, name] of names.entries()) whole.push(await accountFor(data, name, seeds[n]));
  for (const name of ["postgres", "python"]) linked.push(await byLinks(data, name, seeds[names.indexOf(name)]));
  printTable(
    "Whole sites on the command line's engine",
    ["", "Pages", "Indexed", "Copies", "Redirects", "Skipped", "Failed, unmet or wrongly a copy", "Seconds"],
    whole,
  );
  printTable(
    "In the app, from the front page with no sitemap",
    ["", "First searchable (ms)", "Indexed", "Copies", "Left waiting"],
    linked,
  );
}
