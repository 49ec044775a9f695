// The app under trouble: several tabs, a lost proxy, a full quota, lost files, a new version.
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import {
  box,
  call,
  eventually,
  gate,
  hitTitles,
  offlineReady,
  openBrowser,
  paste,
  press,
  see,
  serveApp,
} from "../support/app.ts";
import { scratch } from "../support/engine.ts";
import { manyPages, startSite } from "../support/site.ts";
import { serveFiles } from "../support/static.js";
import { prose, word } from "../support/text.js";

const pagesIn = async (page) => (await call(page, "stats")).pages;

/** A site of 21 pages whose last one waits at a gate. */
async function gatedSite(options) {
  const pages = manyPages(20);
  const { open, route } = gate(pages["/p19"]);
  return Object.assign(await startSite({ ...pages, "/p19": route }, options), { open });
}

async function startCrawl(page, site) {
  await page.evaluate((url) => void window.wormery.crawl({ seeds: [url], pace: "full" }).catch(() => {}), site.url());
  await eventually(() => pagesIn(page)).toBe(20);
}

async function secondTab(page) {
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  return tab;
}

test("a second tab searches and sees the progress, and carries on when the writing tab closes", async () => {
  const [site, server] = [await gatedSite(), await serveApp()];
  const first = await openBrowser(server.url);
  const second = await secondTab(first);
  await startCrawl(first, site);
  await second.locator(".activity").getByText("20 pages").waitFor();
  for (const tab of [first, second]) {
    await box(tab).fill("marker7");
    await eventually(() => hitTitles(tab)).toEqual(["Topic7"]);
  }
  await first.close();
  site.open();
  await eventually(() => pagesIn(second)).toBe(21);
  expect([site.pages().length, await call(second, "check")]).toEqual([22, []]);
});

test("a crawl is paused from another tab, stays paused after a reload, and resumes", async () => {
  const [site, server] = [await startSite(manyPages(60)), await serveApp()];
  const first = await openBrowser(server.url);
  await paste(first, site.url());
  await press(first, "Start crawling");
  await see(first, "pages a second");
  const second = await secondTab(first);
  await press(second, "Pause");
  await first.getByRole("button", { name: "Resume" }).waitFor();
  await first.reload();
  expect(await pagesIn(first)).toBeLessThan(61);
  await press(first, "Resume");
  await see(second, /61 pages.*refreshes/);
  expect(site.pages()).toHaveLength(61);
});

test("a proxy that drops in the middle pauses the crawl with its cause, and retrying finishes it", async () => {
  const [site, server] = [await gatedSite(), await serveApp()];
  const page = await openBrowser(server.url, { expected: /WebSocket connection/ });
  await offlineReady(page);
  await startCrawl(page, site);
  await server.stop();
  await page.locator(".activity").click();
  await see(page, /proxy .* does not answer/);
  site.open();
  await serveApp(["--allow-private", "127.0.0.1", "--port", server.port]);
  await press(page, "Retry");
  await eventually(() => pagesIn(page)).toBe(21);
});

test("a full quota pauses the crawl with a message, keeps what was committed, and resuming works", async () => {
  const [site, server] = [
    await startSite(manyPages(700, (n) => `<p>marker${n} ${prose(n, 1500, 1e6)}</p>`)),
    await serveApp(),
  ];
  const page = await openBrowser("about:blank");
  const session = await page.context().newCDPSession(page);
  // A browser remembers how much room there was, so the limit is set before anything is stored.
  await session.send("Storage.overrideQuotaForOrigin", { origin: server.origin, quotaSize: 11e6 });
  await page.goto(server.url);
  await offlineReady(page);
  await call(page, "crawl", { seeds: [site.url()], pace: "full", maxPages: 20 });
  await expect(call(page, "crawl", { seeds: [site.url()], pace: "full" })).rejects.toThrow(/storage is full/);
  await page.getByRole("link", { name: "Hub" }).click();
  await see(page, /storage is full/);
  expect([(await call(page, "search", "marker3")).total, await call(page, "check")]).toEqual([1, []]);
  await session.send("Storage.overrideQuotaForOrigin", { origin: server.origin, quotaSize: 1e9 });
  await press(page, "Resume");
  await see(page, /701 pages.*refreshes/);
});

test("when a cleaning tool deletes the browser's Blob files, repairing brings every page back with no network", async () => {
  const [server, profile] = [await serveApp(), scratch("profile")];
  const before = await openBrowser(server.url, { profile });
  await call(
    before,
    "add",
    Array.from({ length: 40 }, (_, n) => ({ url: `https://added.test/${n}`, text: prose(n, 200) })),
  );
  const expected = await call(before, "search", word(3));
  expect(expected.hits).toHaveLength(10);
  await before.context().close();
  const folder = `${profile}/Default/IndexedDB`;
  const blobs = fs.readdirSync(folder).filter((name) => name.endsWith(".blob"));
  expect(blobs).toHaveLength(1);
  fs.rmSync(`${folder}/${blobs[0]}`, { recursive: true });

  const page = await openBrowser(`${server.url}?q=${word(3)}`, { profile });
  await see(page, "repair it in Settings");
  await page.getByRole("link", { name: "Settings" }).click();
  await press(page, "Check the index");
  await press(page, "Repair");
  await see(page, "Pages to fetch again: 0");
  expect(await call(page, "search", word(3))).toEqual(expected);
});

test("a new version is offered, never during a crawl, and an old tab goes on working", async () => {
  const site = await gatedSite({ headers: { "access-control-allow-origin": "*" } });
  const folder = scratch("app");
  fs.cpSync("dist/app", folder, { recursive: true });
  const host = await serveFiles({ "/": folder });
  onTestFinished(host.close);
  const page = await openBrowser(`${host.origin}/`, { expected: /404/ });
  await offlineReady(page);
  await page.reload();
  const old = await secondTab(page);
  await startCrawl(page, site);

  const rewrite = (name, from, to) =>
    fs.writeFileSync(`${folder}/${name}`, fs.readFileSync(`${folder}/${name}`, "utf8").replace(from, to));
  rewrite("index.html", "<body>", '<body data-version="2">');
  rewrite("sw.js", /(?<=url:["`]index.html["`],revision:["`])\w+/, "2");
  await page.evaluate(async () => Boolean(await (await navigator.serviceWorker.ready).update()));
  await see(page, "once the crawl ends");
  expect(await page.getByRole("button", { name: "Update" }).isDisabled()).toBe(true);
  site.open();
  await press(page, "Update");
  await page.locator("body[data-version]").waitFor();
  expect(await old.locator("body[data-version]").count()).toBe(0);
  await box(old).fill("marker19");
  await eventually(() => hitTitles(old)).toEqual(["Topic19"]);
});
