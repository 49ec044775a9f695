// SIGKILL at seeded random moments. `npm run crashes` takes 100 moments for the command and 100 for the browser.
import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { call, serveApp } from "../support/app.ts";
import { launchChromium } from "../support/chromium.js";
import { runJson, startCommand } from "../support/command.js";
import { openEngine, scratch } from "../support/engine.ts";
import { manyPages, startSite } from "../support/site.ts";
import { prose, random } from "../support/text.js";

const SEEDS = Array.from({ length: Number(process.env.CRASHES ?? 4) }, (_, seed) => seed);
const PAGES = 300;
const siteOf = (name) => {
  const pages = manyPages(PAGES - 1, (n) => `<p>${name} ${prose(n + name.length * 1000, 500)}</p>`);
  return startSite({ ...pages, "/": pages["/"].replaceAll("Hub", `Hub${name}`) });
};

/** How long each kind of work takes undisturbed, learnt from the runs that finish it. */
const durations = new Map();

async function finish(kind, work) {
  const start = performance.now();
  await work();
  durations.set(kind, Math.max(durations.get(kind) ?? 0, performance.now() - start));
}

function momentOf(kind, seed) {
  const next = random(seed + 77);
  next();
  return (durations.get(kind) ?? 600) * next();
}

test.each(SEEDS)("the command, killed at moment %i", async (seed) => {
  const [first, second, pack, other] = [
    await siteOf("alpha"),
    await siteOf("beta"),
    scratch("a.wormpack"),
    scratch("b.wormpack"),
  ];
  const crawl = (site, out) => ["crawl", site.url(), "--pace", "full", "--out", out];
  await runJson(crawl(first, pack));
  const [kind, args] = seed % 2 === 0 ? ["crawl", crawl(second, pack)] : ["merge", ["merge", other, "--out", pack]];
  if (kind === "merge") await runJson(crawl(second, other));

  const child = startCommand(args);
  const exited = once(child, "exit");
  const reader = openEngine({ file: pack });
  let committed = 0;
  for (const end = performance.now() + momentOf(kind, seed); performance.now() < end; await sleep(10))
    committed = (await reader.stats()).pages;
  child.kill("SIGKILL");
  await exited;

  const { pages } = await reader.stats();
  expect([await reader.check(), pages >= Math.max(PAGES, committed), kind === "crawl" || pages % PAGES === 0]).toEqual([
    [],
    true,
    true,
  ]);
  await finish(kind, () => runJson(args));
  expect([(await reader.stats()).pages, (await reader.search("beta")).total]).toEqual([2 * PAGES, PAGES - 1]);
});

/** Kills every process of this one browser, by the ids that it gives itself. */
async function kill(context) {
  const session = await context.browser().newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  return async () => {
    const closed = once(context, "close");
    for (const { id } of processInfo) {
      try {
        process.kill(id, "SIGKILL");
      } catch {
        // A helper process may have ended by itself.
      }
    }
    await closed;
  };
}

test.each(SEEDS)("the browser, killed at moment %i", async (seed) => {
  const [first, second, server, profile, pack] = [
    await siteOf("alpha"),
    await siteOf("beta"),
    await serveApp(),
    scratch("profile"),
    scratch("b.wormpack"),
  ];
  const open = async () => {
    const context = await launchChromium(profile, { serviceWorkers: "block" });
    await context.pages()[0].goto(server.url);
    return [context, context.pages()[0]];
  };
  const crawl = (page, site) => call(page, "crawl", { seeds: [site.url()], pace: "full" });
  const kind = ["crawl", "import", "remove", "merge"][seed % 4];
  if (kind === "import") await runJson(["crawl", second.url(), "--pace", "full", "--out", pack]);
  const host = await startSite(
    { "/": kind === "import" ? fs.readFileSync(pack) : "" },
    { headers: { "access-control-allow-origin": "*" } },
  );
  const documents = Array.from({ length: PAGES }, (_, n) => ({
    url: `https://added.test/${n}`,
    text: `${n > 0 ? "beta" : ""} ${prose(n, 500)}`,
  }));
  const work = {
    crawl: (page) => crawl(page, second),
    import: (page) =>
      page.evaluate(async (url) => window.wormery.importPack(await (await fetch(url)).blob()), host.url()),
    async remove(page) {
      for (const { id } of (await call(page, "sites")).filter(({ rules }) => rules.roots[0] === second.url()))
        await call(page, "removeSite", id);
    },
    // Many small segments, which are merged as they come and once more at rest.
    async merge(page) {
      for (let from = 0; from < PAGES; from += 15) await call(page, "add", documents.slice(from, from + 15));
      await call(page, "stats");
    },
  }[kind];

  let [context, page] = await open();
  await crawl(page, first);
  if (kind === "remove") await crawl(page, second);
  let committed = 0;
  await page.exposeFunction("report", (pages) => (committed = pages));
  await page.evaluate(() =>
    window.wormery.subscribe(
      async ({ type }) =>
        type === "commit" &&
        window.report((await window.wormery.sites()).reduce((sum, site) => sum + site.counts.indexed, 0)),
    ),
  );
  const killAll = await kill(context);
  const working = work(page).catch(() => {});
  await sleep(momentOf(`browser ${kind}`, seed));
  await killAll();
  await working;

  [context, page] = await open();
  try {
    const { pages } = await call(page, "stats");
    const isAtomic = kind === "import" || kind === "remove";
    expect([
      await call(page, "check"),
      pages >= (kind === "remove" ? PAGES : Math.max(PAGES, committed)),
      !isAtomic || pages % PAGES === 0,
    ]).toEqual([[], true, true]);
    await finish(`browser ${kind}`, () => work(page));
    const expected = kind === "remove" ? [PAGES, 0] : [2 * PAGES, PAGES - 1];
    expect([(await call(page, "stats")).pages, (await call(page, "search", "!beta")).total]).toEqual(expected);
  } finally {
    await context.close();
  }
});
