import fs from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import {
  box,
  call,
  eventually,
  expectAccessible,
  gate,
  hitTitles,
  offlineReady,
  openBrowser,
  paste,
  press,
  see,
  serveApp,
} from "../support/app.ts";
import { runJson } from "../support/command.js";
import { scratch } from "../support/engine.ts";
import { pdf } from "../support/files.js";
import { html, links, manyPages, startSite } from "../support/site.ts";
import { prose } from "../support/text.js";

const ZOO = {
  "/": html("Zoo", links("/otters", "/herons", "/dialog", "/ru", "/late")),
  "/otters": html(
    "Otters",
    `<h2 id="food">Food</h2><p>Otters eat fish, like <a href="/herons#legs">wading birds</a>.</p><ul><li>Trout</li></ul><table><tr><th>Age</th><td>9</td></tr></table><pre>feed(fish)</pre><img src="/o.png" alt="A fish supper">`,
    '<meta name="date" content="2024-03-01">',
  ),
  "/herons": html("Herons", '<p>Herons spear a fish.</p><h2 id="legs">Legs</h2><p>Long.</p>'),
  "/dialog": html("The &lt;dialog&gt; element"),
  "/ru": "<title>Поиск</title><p>Быстрый поиск: выдры ловят fish в реке каждый день. 伺服器</p>",
  "/late": html("Latecomer"),
};

async function crawledApp(routes = ZOO, options = {}) {
  const [site, server] = [await startSite({ ...routes }), await serveApp()];
  const page = await openBrowser(server.url, options);
  await call(page, "crawl", { seeds: [site.url()], pace: "full" });
  return { site, server, page };
}

async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  const file = scratch(download.suggestedFilename());
  await download.saveAs(file);
  return file;
}

test("paste a URL, search during the crawl, read offline, and hand the index on", async () => {
  const late = gate(ZOO["/late"]);
  const [site, server] = [await startSite({ ...ZOO, "/late": late.route }), await serveApp()];
  const page = await openBrowser(server.url);
  await see(page, "Try it on the manual");
  await expectAccessible(page);
  await paste(page, site.host);
  await see(page, `Everything under ${site.url()}`);
  await page.getByText("More options").click();
  await expectAccessible(page);
  await press(page, "Start crawling");
  await see(page, /of \d+ fetched/);
  await expectAccessible(page);

  await box(page).fill("otter food");
  await eventually(async () => (await hitTitles(page))[0]).toBe("Otters");
  expect(await page.locator(".snippet mark").allTextContents()).toContain("Food");
  await box(page).fill("latecomer");
  await see(page, "still running");
  late.open();
  await eventually(() => hitTitles(page)).toEqual(["Latecomer"]);
  await page.locator(".activity").waitFor({ state: "detached" });

  await offlineReady(page);
  await server.stop();
  site.close();
  await page.goto(`${server.origin}/?q=trout`);
  await page.locator(".hit-link").click();
  await eventually(() => page.locator("article mark.current").textContent()).toBe("Trout");
  expect(await page.locator("article :is(h2, li, th, pre)").allTextContents()).toEqual([
    "Food",
    "Trout",
    "Age",
    "feed(fish)",
  ]);
  await expectAccessible(page);
  await page.getByRole("link", { name: "wading birds" }).click();
  await page.getByRole("heading", { name: "Legs" }).waitFor();
  expect(await page.getByRole("link", { name: "Original" }).getAttribute("href")).toBe(site.url("/herons#legs"));
  for (const view of ["news", "settings", "sites"]) {
    await page.goto(`${server.origin}/?view=${view}`);
    await page.locator("main h2").first().waitFor();
    await expectAccessible(page);
  }

  const pack = await downloaded(page, "Export everything");
  const receiver = await openBrowser((await serveApp()).url);
  await receiver.getByLabel("Open a pack or files").setInputFiles(pack);
  await see(receiver, "6 pages");
  await expectAccessible(receiver);
  await press(receiver, "Import");
  await see(receiver, "The pack was imported.");
  for (const query of ["fish", "wading birds", "выдра", "服器"]) {
    const expected = await call(page, "search", query);
    expect(expected.total).toBeGreaterThan(0);
    expect(await call(receiver, "search", query)).toEqual(expected);
    expect(await runJson(["search", pack, query])).toEqual(expected);
  }
});

test("a bad URL, a dead host, a private address, no pack and a stopped proxy each name their cause and store nothing", async () => {
  const [site, dead] = [await startSite(ZOO), await startSite({})];
  dead.close();
  const server = await serveApp(["--allow-private", dead.host]);
  const page = await openBrowser(server.url, { expected: /WebSocket connection/ });
  const alert = (cause) => eventually(() => page.getByRole("alert").last().textContent()).toMatch(cause);
  await page
    .getByLabel("Open a pack or files")
    .setInputFiles({ name: "photo.wormpack", mimeType: "image/png", buffer: Buffer.from("PNG") });
  await alert(/photo.wormpack is not a Wormery pack/);
  await press(page, "Close");
  for (const [address, cause] of [
    ["what is this", /not a web address/],
    [dead.url(), /refused the connection/],
    [site.url(), `--allow-private ${site.host}`],
  ]) {
    await paste(page, address);
    await alert(cause);
  }
  await expectAccessible(page);
  await offlineReady(page);
  await server.stop();
  await press(page, "Try again");
  await alert(/proxy .* does not answer.*wormery serve/);
  expect([site.log, (await call(page, "stats")).totalBytes]).toEqual([[], 0]);
});

test("search works from the keyboard, lives in the URL, and corrects in the open", async () => {
  const { page } = await crawledApp();
  const focused = () => page.evaluate(() => document.activeElement.textContent || document.activeElement.type);
  await page.locator("h1").click();
  await page.keyboard.type("/hero");
  await eventually(async () => (await hitTitles(page))[0]).toBe("Herons");
  await page.locator(".ghost").waitFor({ state: "attached" });
  await page.keyboard.press("ArrowRight");
  expect(await box(page).inputValue()).toBe("herons");
  await page.keyboard.press("ArrowDown");
  expect(await focused()).toBe("Herons");
  await page.keyboard.press("Enter");
  await see(page, /\d of 3/);
  const before = await page.locator(".count").textContent();
  await page.keyboard.press("n");
  await eventually(() => page.locator(".count").textContent()).not.toBe(before);
  await page.keyboard.press("Escape");
  await eventually(() => page.url()).toMatch(/\?q=herons$/);

  await box(page).fill("fish");
  await page.getByLabel("All languages").selectOption({ label: "Russian (1)" });
  await eventually(() => hitTitles(page)).toEqual(["Поиск"]);
  await page.reload();
  await eventually(() => hitTitles(page)).toEqual(["Поиск"]);
  await page.goBack();
  await see(page, "3 results");
  await page.getByLabel("Grouping").selectOption("language");
  await page.getByRole("heading", { name: "English 2" }).waitFor();
  await press(page, "Why this result");
  await see(page, "“fish” in:");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Images" }).click();
  await see(page, "A fish supper");
  await expectAccessible(page);

  await page.goto(page.url().replace(/\?.*/, "?q=gjbcr"));
  await see(page, "Showing results for поиск");
  await page.getByRole("link", { name: "gjbcr" }).click();
  await see(page, "Nothing found");
  await expectAccessible(page);
  await box(page).fill("dialog element");
  await eventually(async () => (await hitTitles(page))[0]).toBe("The <dialog> element");
});

test("text that an input method is composing is not searched for, and its Enter opens nothing", async () => {
  const { page } = await crawledApp();
  const session = await page.context().newCDPSession(page);
  await box(page).focus();
  await session.send("Input.imeSetComposition", { text: "sifu", selectionStart: 4, selectionEnd: 4 });
  expect([await box(page).inputValue(), await page.locator(".results").count()]).toEqual(["sifu", 0]);
  await session.send("Input.insertText", { text: "伺服" });
  await eventually(() => hitTitles(page)).toEqual(["Поиск"]);
  expect(await box(page).inputValue()).toBe("伺服");
});

test("more results, folded versions, and a very long page drawn only near its match", async () => {
  const long = Array.from({ length: 6000 }, (_, n) => `<p>${n === 5000 ? "needle " : ""}${prose(n, 30)}</p>`).join("");
  const version = (extra) => html("Sorting", `<p>${prose(1, 200)} ${extra}</p>`);
  const { page } = await crawledApp({
    ...manyPages(25),
    "/p0": html("Long", long),
    "/p1": version("old"),
    "/p2": version("new"),
  });
  await box(page).fill("only here");
  await see(page, "22 results");
  await press(page, "More results");
  await eventually(() => page.locator(".hit").count()).toBe(22);
  await box(page).fill("sorting");
  await press(page, "1 other version");
  await page.locator(".panel a").waitFor();
  await paste(page, "needle");
  await eventually(() =>
    page.locator("mark.current").evaluate((mark) => Math.abs(mark.getBoundingClientRect().top - 400) < 300),
  ).toBe(true);
  expect(await page.locator("article p").count()).toBeLessThan(1000);
});

test("nothing in a page runs, loads or links to script, and reading asks no other site", async () => {
  const tracker = await startSite({});
  const evil = `<script>window.hacked=1</script><img src="${tracker.url("/i.png")}" alt="walrus" onerror="window.hacked=1"><iframe src="${tracker.url()}"></iframe><a href="javascript:window.hacked=1">walrus</a><a href=" data:text/html,x">data</a><p style="background:url(${tracker.url("/b")})">&lt;img src=x onerror=alert(1)&gt;`;
  const { page, site } = await crawledApp({
    "/": html("Evil", evil, `<link rel=icon href="${tracker.url("/f.ico")}">`),
  });
  site.log.length = 0;
  await paste(page, "walrus");
  await see(page, "<img src=x onerror=alert(1)>");
  expect(
    await page.evaluate(() => [
      window.hacked,
      [...document.links].filter((link) => !link.href.startsWith("http")).length,
      document.querySelectorAll("article :is(img, iframe, script)").length,
    ]),
  ).toEqual([undefined, 0, 0]);
  await page.goto(`${new URL(page.url()).origin}/?add=${tracker.url()}`);
  await see(page, "Check this address");
  expect([tracker.log, site.log]).toEqual([[], []]);
});

test("a poor result says why and is fixed in one click; sites are edited, collected and removed", async () => {
  const [site, other, server] = [
    await startSite({ ...manyPages(4), "/docs/": html("Docs", links("/")) }),
    await startSite(ZOO),
    await serveApp(),
  ];
  const page = await openBrowser(server.url);
  await paste(page, site.url("/docs/"));
  await press(page, "Start crawling");
  await see(page, "The scope is narrow.");
  await expectAccessible(page);
  await press(page, "Widen the scope");
  await see(page, /6 pages.*refreshes/);
  await page.getByLabel("Filter by address or reason").fill("p3");
  await eventually(() => page.locator(".urls tbody tr").allTextContents()).toEqual([
    `${site.host}/p3IndexedFetched and indexed.`,
  ]);
  await press(page, "Rules");
  await page.getByLabel("Exclude").fill("/p3");
  await expectAccessible(page);
  await press(page, "Save");
  await see(page, "matches the exclude pattern /p3");

  await call(page, "crawl", { seeds: [other.url()], pace: "full" });
  await page.getByRole("link", { name: "Sites", exact: true }).click();
  await press(page, "New collection");
  await page.getByLabel("Name").fill("Animals");
  await page.getByLabel("Zoo").check();
  await press(page, "Save");
  expect((await runJson(["stats", await downloaded(page, "Export")])).pages).toBe(6);
  await box(page).fill("about");
  await see(page, "10 results");
  await page.getByLabel("Collections").selectOption("Animals");
  await see(page, "5 results");

  await page.getByRole("link", { name: "Sites", exact: true }).click();
  const before = (await call(page, "stats")).totalBytes;
  await page.getByRole("button", { name: "Remove" }).first().click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await see(page, "Docs was removed.");
  expect(await call(page, "stats")).toSatisfy(({ pages, totalBytes }) => pages === 6 && totalBytes < before);
});

test("a scheduled refresh brings news, and matches for a saved search", async () => {
  const { page, site } = await crawledApp(manyPages(2));
  await box(page).fill("walrus");
  await press(page, "Save this search");
  Object.assign(site.routes, { "/p0": html("Topic0", links("/new")), "/new": html("A walrus arrives") });
  await call(page, "editSite", (await call(page, "sites"))[0].id, { schedule: 0.0001 });
  await eventually(() => page.locator(".badge").allTextContents()).toEqual(["3"]);
  await page.getByRole("link", { name: "What’s new" }).click();
  await eventually(async () => (await page.locator(".line a").allTextContents()).sort()).toEqual([
    "A walrus arrives",
    "A walrus arrives",
    "Topic0",
  ]);
  await expectAccessible(page);
  await press(page, "Mark as read");
  await page.locator(".badge").waitFor({ state: "detached" });
});

test("with no network: the manual, files, a folder, a bookmark list, and every language", async () => {
  const server = await serveApp();
  const page = await openBrowser(server.url, { locale: "uk" });
  await offlineReady(page);
  await server.stop();
  await page.reload();
  await press(page, "Спробувати на посібнику");
  await see(page, /Проіндексовано сторінок/);
  await box(page).fill("robots.txt");
  await eventually(async () => (await hitTitles(page)).length).toBeGreaterThan(0);

  await page.getByRole("link", { name: "Налаштування" }).click();
  for (const [code, heading] of [
    ["ru", "Настройки"],
    ["zh", "设置"],
    ["en", "Settings"],
  ]) {
    await page.locator("select").nth(1).selectOption(code);
    await page.getByRole("heading", { name: heading }).waitFor();
    expect(await page.getAttribute("html", "lang")).toBe(code);
  }
  await press(page, "Check the index");
  await see(page, "The index is whole.");

  await page.getByRole("link", { name: "Sites", exact: true }).click();
  const folder = scratch();
  fs.writeFileSync(`${folder}/report.pdf`, pdf("Report", "The walrus sleeps."));
  fs.writeFileSync(
    `${folder}/old.html`,
    Buffer.from(
      "3c703ecfeee8f1eaeee2e0ff20f1e8f1f2e5ece020f1f2f0eee8f220e8ede4e5eaf120efee20f1f2f0e0ede8f6e0ec20f1e0e9f2e0",
      "hex",
    ),
  );
  fs.writeFileSync(`${folder}/broken.wacz`, "no zip");
  await page.getByLabel("Index a folder").setInputFiles(folder);
  await see(page, "broken.wacz");
  await press(page, "Close");
  expect(
    await Promise.all(["walrus", "страница"].map(async (query) => (await call(page, "search", query)).hits[0].title)),
  ).toEqual(["Report", "old.html"]);

  const bookmarks =
    '<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF="https://a.test/x">A</A><DT><A HREF="place:recent">B</A></DL>';
  await page.evaluate((text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "bookmarks.html"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, bookmarks);
  await see(page, "Add 1 address?");
});

test("the app is installable, and the search box needs under 60 KB of gzipped script", async () => {
  const server = await serveApp();
  const page = await openBrowser(server.url);
  await box(page).waitFor();
  const scripts = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .map(({ name }) => name)
      .filter((name) => name.endsWith(".js") && !name.includes("searcher")),
  );
  const size = scripts.reduce(
    (sum, url) => sum + gzipSync(fs.readFileSync(`dist/app${new URL(url).pathname}`)).length,
    0,
  );
  expect([size > 10_000, size < 60_000]).toEqual([true, true]);
  await offlineReady(page);
  const session = await page.context().newCDPSession(page);
  expect((await session.send("Page.getInstallabilityErrors")).installabilityErrors).toEqual([]);
  expect(await (await fetch(`${server.origin}/opensearch.xml`)).text()).toContain(
    `template="${server.origin}/?q={searchTerms}"`,
  );
  await page.goto(`${server.origin}/?shared=${encodeURIComponent("Look: https://site.test/docs/ is good")}`);
  await page.getByRole("heading", { name: "https://site.test/docs/", exact: true }).waitFor();
});
