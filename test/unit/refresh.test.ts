import { expect, test } from "vitest";
import { loadManifest } from "../../src/catalog/manifest.ts";
import { PackFile } from "../../src/platform/node/pack-file.ts";
import { movableClock, openEngine } from "../support/engine.ts";
import { html, links, manyPages, startSite } from "../support/site.ts";

const HOUR = 3_600_000;

async function crawled(routes, options) {
  const clock = movableClock();
  const [site, engine] = [await startSite(routes), openEngine({ clock })];
  const {
    sites: [id],
  } = await engine.crawlSite(site.url(), options);
  site.log.length = 0;
  return { site, engine, clock, id };
}

async function segmentsOf(file) {
  const store = new PackFile(file);
  return (await loadManifest(store).finally(() => store.close())).segments;
}

test("an unchanged site costs no body and no segment", async () => {
  const { site, engine } = await crawled({
    ...manyPages(8),
    "/p0": html("Hidden", "", "<meta name=robots content=noindex>"),
    "/p1": "<meta http-equiv=refresh content='0;url=/p2'>",
  });
  const before = await segmentsOf(engine.file);
  expect(await engine.refresh()).toMatchObject({ indexed: 7, skipped: 2, added: 0, changed: 0, removed: 0 });
  expect(site.log.filter(({ status }) => status === 304)).toHaveLength(9);
  expect(site.log.filter(({ status }) => status === 200)).toEqual([]);
  expect(await segmentsOf(engine.file)).toEqual(before);
});

test("changed pages are replaced, new ones added, and gone ones removed", async () => {
  const { site, engine } = await crawled(manyPages(9));
  const since = Date.now();
  Object.assign(site.routes, {
    "/p0": html("Topic0", `<p>rewritten</p>${links("/new")}`),
    "/new": html("Newcomer"),
    "/p1": { status: 404 },
    "/p2": { status: 410 },
    "/p3": html("Topic3", "", "<meta name=robots content=noindex>"),
    "/robots.txt": "User-agent: *\nDisallow: /p4",
    "/p5": { status: 500 },
  });
  expect(await engine.refresh()).toMatchObject({ added: 1, changed: 1, removed: 4 });
  expect(await engine.indexed()).toEqual(["/", "/new", "/p0", "/p5", "/p6", "/p7", "/p8"]);
  expect([await engine.paths("marker0"), await engine.paths("rewritten")]).toEqual([[], ["/p0"]]);
  expect((await engine.outcomes())["/p5"]).toMatch(/500.*earlier text is kept/);
  expect((await engine.changes(since)).map(({ title, kind }) => `${kind} ${title}`).sort()).toEqual([
    "changed Topic0",
    "new Newcomer",
  ]);
});

test("a permanent redirect replaces a page only once its target is indexed", async () => {
  const { site, engine } = await crawled(manyPages(4));
  const moved = (location, status = 301) => ({ status, headers: { location } });
  Object.assign(site.routes, {
    "/p0": moved("/moved"),
    "/moved": site.routes["/p0"],
    "/p1": moved("/nowhere"),
    "/p2": moved("/p3", 302),
  });
  await engine.refresh();
  expect(await engine.indexed()).toEqual(["/", "/moved", "/p1", "/p2", "/p3"]);
  expect((await engine.read(site.url("/p0"))).url).toBe(site.url("/moved"));
});

let challenges = 0;
test.each([
  ["an outage", () => ({ status: 503, headers: { "retry-after": "0" } }), "failed"],
  ["a whole site of 404s", () => ({ status: 404 }), "outage"],
  ["a known bot challenge", () => "<title>Just a moment...</title><p>Checking your browser", "blocked"],
  ["an unknown stand-in", () => `<title>One second</title><p>Reference ${challenges++}`, "blocked"],
  [
    "a login wall",
    (url) =>
      url === "/login"
        ? "<title>Log in</title><p>Members only<input type=password>"
        : { status: 302, headers: { location: "/login" } },
    "blocked",
  ],
  [
    "a parked domain",
    (url) => (url === "/parked" ? html("For sale") : { status: 301, headers: { location: "/parked" } }),
    undefined,
  ],
])("%s removes nothing", async (_, answer, notice) => {
  const { site, engine } = await crawled(manyPages(5));
  site.routes = { "/robots.txt": "", "*": (request) => answer(request.url) };
  const { notices, removed, changed } = await engine.refresh();
  expect([removed, changed, notices[0]?.kind]).toEqual([0, 0, notice]);
  expect(await engine.full("marker*")).toHaveLength(5);
});

test("a site that changes the one title of all its short pages is not taken for a stand-in", async () => {
  const pages = (title) =>
    Object.fromEntries(
      ["/", "/a", "/b", "/c"].map((path, n) => [path, `<title>${title}</title><p>text${n} ${links("/a", "/b", "/c")}`]),
    );
  const { site, engine } = await crawled(pages("Old"));
  site.routes = pages("New");
  expect(await engine.refresh()).toMatchObject({ changed: 4, notices: [] });
});

test("a host that has gone away removes nothing, and resuming finds it again", async () => {
  const { site, engine } = await crawled(manyPages(5));
  site.close();
  expect(await engine.refresh()).toMatchObject({ indexed: 6, removed: 0, finished: false });
  await startSite(site.routes, { port: Number(site.host.split(":")[1]) });
  expect(await engine.resume()).toMatchObject({ indexed: 6, finished: true, notices: [] });
});

test.each([
  ["changes", html("Different")],
  ["goes", { status: 404 }],
])("a copy takes over the stored text when its original %s", async (_, replacement) => {
  const { site, engine } = await crawled({
    "/": html("Home", links("/a", "/longer")),
    "/a": html("Twin"),
    "/longer": html("Twin"),
  });
  site.routes["/a"] = replacement;
  await engine.refresh();
  expect(await engine.paths("twin")).toEqual(["/longer"]);
  expect(site.log.find(({ path }) => path === "/longer").status).toBe(304);
});

test("a page that keeps changing is revisited more often than one that does not", async () => {
  let edition = 0;
  const { site, engine, clock } = await crawled({
    ...manyPages(6),
    "/p5": () => html("Topic5", `<p>edition${edition++}</p>`),
  });
  expect((await engine.refresh({ mode: "due" })).sites).toEqual([]);
  for (let day = 0; day < 40; day++) {
    clock.ahead += 24 * HOUR;
    await engine.refresh({ mode: "due" });
  }
  const visits = (path) => site.pages().filter((each) => each === path).length;
  expect(visits("/p4")).toBeGreaterThan(0);
  expect(visits("/p5")).toBeGreaterThan(visits("/p4") * 4);
});

test("a path can have a schedule of its own", async () => {
  const { site, engine, clock } = await crawled(manyPages(8), {
    schedule: "never",
    schedules: [{ pattern: "/p7", hours: 2 }],
  });
  clock.ahead = 3 * HOUR;
  await engine.refresh({ mode: "due" });
  expect(site.pages()).toContain("/p7");
  expect(site.pages()).not.toContain("/p6");
});

test("a quick pass reads hubs and sitemap dates, and leaves the rest", async () => {
  const { site, engine, clock } = await crawled(manyPages(8));
  clock.ahead = HOUR;
  Object.assign(site.routes, {
    "/": site.routes["/"].replace("</main>", `${links("/fresh")}</main>`),
    "/fresh": html("Fresh"),
    "/sitemap.xml": `<urlset><url><loc>${site.url("/p7")}</loc><lastmod>${new Date(Date.now() + 60_000).toISOString()}</lastmod></url><url><loc>${site.url("/p6")}</loc><lastmod>2001-01-01</lastmod></url></urlset>`,
    "/p7": html("Topic7", "<p>updated</p>"),
  });
  expect(await engine.refresh({ mode: "quick" })).toMatchObject({ added: 1, changed: 2 });
  expect(site.pages()).not.toContain("/p6");
});

test("a crawl can be paused, reopened and resumed without fetching a page twice, or cancelled", async () => {
  const pages = manyPages(120);
  const start = async () => {
    const engine = openEngine();
    const site = await startSite({
      "*": (request) => (request.url === "/p30" && void engine.pause(), pages[request.url]),
    });
    const summary = await engine.crawlSite(site.url());
    expect(summary.finished).toBe(false);
    expect(summary.indexed).toBeLessThan(121);
    return { engine, site, summary };
  };
  const { engine, site } = await start();
  await engine.close();
  expect(await openEngine({ file: engine.file }).resume()).toMatchObject({ indexed: 121, finished: true });
  expect(site.pages()).toHaveLength(121);

  const other = await start();
  await other.engine.cancel(other.summary.sites[0]);
  expect((await other.engine.resume()).sites).toEqual([]);
  expect((await other.engine.sites())[0].counts).toMatchObject({ indexed: other.summary.indexed, queued: 0 });
});

test("new rules drop what they leave out and let in the rest, and removing a site frees its space", async () => {
  const { engine, id } = await crawled(manyPages(4), { exclude: ["/p3"] });
  await engine.editSite(id, { exclude: ["/p0"] });
  await engine.resume([id]);
  expect(await engine.indexed()).toEqual(["/", "/p1", "/p2", "/p3"]);
  await engine.removeSite(id);
  expect(await engine.stats()).toMatchObject({ pages: 0, totalBytes: 0 });
});

test("removing one of two overlapping sites keeps the other's pages", async () => {
  const { site, engine, id } = await crawled({
    "/": html("Home", links("/docs/")),
    "/docs/": html("Docs", links("a")),
    "/docs/a": html("A"),
  });
  const { sites } = await engine.crawlSite(site.url("/docs/"));
  expect(await engine.full("page", { sites })).toEqual(["/docs/", "/docs/a"]);
  await engine.removeSite(id);
  expect(await engine.full("page")).toEqual(["/docs/", "/docs/a"]);
});
