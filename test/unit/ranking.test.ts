// Each signal on a constructed case. The page that should win has the later URL, so a tie would put it second.
import { expect, test } from "vitest";
import { indexOf } from "../support/engine.ts";
import { html } from "../support/site.ts";
import { prose } from "../support/text.js";

const page = (seed, body, head = "") =>
  `<title>${prose(seed, 2)}</title>${head}<main><p>${prose(seed, 40)}</p>${body}</main>`;
const others = (count, body = () => "", origin = "") =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`${origin}/other${n}`, page(n + 100, body(n))]));

test.each([
  ["term frequency", "otter", "<p>otter seal seal</p>", "<p>otter otter otter</p>"],
  ["length", "otter", `<p>otter ${prose(7, 300)}</p>`, "<p>otter</p>"],
  ["a heading", "otter", "<p>otter food</p>", "<h2>otter food</h2>"],
  ["a definition", "otter", "<p>otter</p><p>an animal</p>", "<dl><dt id=o>otter<dd>an animal</dl>"],
  ["emphasis", "otter", "<p>an otter</p>", "<p>an <b>otter</b></p>"],
  ["code", "otter", "<p>an otter</p>", "<p>an <code>otter</code></p>"],
  [
    "proximity",
    "sea otter",
    "<p>sea one two three four five six otter</p>",
    "<p>sea otter one two three four five six</p>",
  ],
  [
    "one sentence",
    "sea otter",
    "<p>sea one two three. Four five six otter</p>",
    "<p>sea one two three four five six otter</p>",
  ],
  ["a whole name", "sea otter", "<h2>sea otter food today</h2>", "<h2>sea otter</h2><p>food today</p>"],
])("%s", async (_, query, worse, better) => {
  const index = await indexOf({ "/a": page(1, worse), "/b": page(2, better), ...others(3) });
  expect(await index.paths(query)).toEqual(["/b", "/a"]);
});

test("the title, description, keywords and URL each find a page", async () => {
  const index = await indexOf({
    "/a": page(1, "", '<meta name=description content="otter"><meta name=keywords content="heron">'),
    "/red-panda.html": page(2, ""),
  });
  expect(await Promise.all(["otter", "heron", "panda"].map((query) => index.paths(query)))).toEqual([
    ["/a"],
    ["/a"],
    ["/red-panda.html"],
  ]);
});

test("a rare word outweighs a common one", async () => {
  const index = await indexOf({
    "/a": page(1, "<p>common</p>"),
    "/b": page(2, "<p>rare</p>"),
    ...others(8, () => "<p>a common thing</p>"),
  });
  expect((await index.paths("common rare"))[0]).toBe("/b");
});

test("a page titled with a stop word is first for it", async () => {
  const index = await indexOf({
    "/z": html("The with statement"),
    ...others(8, (n) => `<p>go with ${n} and with it, with care</p>`),
  });
  expect((await index.paths("with"))[0]).toBe("/z");
});

test("link text finds a page that lacks the words, and leads to the section linked", async () => {
  const index = await indexOf({
    "/a": page(1, '<p>See <a href="/b#second">flux capacitor</a>.</p>'),
    "/b": page(2, "<h2 id=first>Wiring</h2><p>Red first.</p><h2 id=second>Power</h2><p>Plug it in.</p>"),
  });
  const hit = (await index.search("flux capacitor")).hits.find(({ url }) => url.endsWith("/b"));
  expect(hit).toMatchObject({ section: { id: "second", heading: "Power" }, snippet: { text: "Power · Plug it in." } });
  expect(hit.missing).toBeUndefined();
});

test("a cited page beats its equal, and a link from a cited page counts for more", async () => {
  const cites = (target) => (n) => (n < 3 ? `<p><a href="${target}">here</a></p>` : "");
  const cited = await indexOf({
    "/a": page(1, "<p>otter</p>"),
    "/b": page(2, "<p>otter</p>"),
    ...others(12, cites("/b")),
  });
  expect(await cited.paths("otter")).toEqual(["/b", "/a"]);
  const pages = {
    "/a": page(1, ""),
    "/b": page(2, ""),
    "/minor": page(3, '<a href="/a">otter</a>'),
    "/major": page(4, '<a href="/b">otter</a>'),
    ...others(30, (n) => (n < 11 ? '<a href="/major">here</a>' : "")),
  };
  expect(
    (await (await indexOf(pages)).paths("otter", { weights: { citation: 0 } })).filter((path) => path.length === 2),
  ).toEqual(["/b", "/a"]);
});

test("a link that a whole site repeats counts less than a few in the text", async () => {
  const body = (n) => `<p><a href="/a">here</a> ${n < 6 ? '<a href="/b">there</a>' : ""}</p>`;
  const index = await indexOf({ "/a": page(1, "<p>otter</p>"), "/b": page(2, "<p>otter</p>"), ...others(30, body) });
  expect(await index.paths("otter")).toEqual(["/b", "/a"]);
});

test("a site's other matches count a little", async () => {
  const index = await indexOf({
    "https://a.test/one": page(1, "<p>otter otter</p>"),
    "https://b.test/two": page(2, "<p>otter otter</p>"),
    ...others(3, () => "<p>otter</p>", "https://b.test"),
  });
  expect((await index.paths("otter")).slice(0, 2)).toEqual(["/two", "/one"]);
});

test("a block that a site repeats is discounted, and still found", async () => {
  const promo = "<p>Join the otter club for otter news</p>";
  const index = await indexOf({
    "/z": page(1, "<p>An otter swims by the old mill today</p>"),
    ...others(10, () => promo),
  });
  expect((await index.paths("otter"))[0]).toBe("/z");
  expect((await index.search("club")).total).toBe(10);
});

const HONEST = html("Caring for an otter", `<p>An otter needs water. ${prose(5, 80)} Feed the otter fish.</p>`);

test("a stuffed page does not outrank an honest one", async () => {
  const index = await indexOf({
    "/a": html("otter otter care", `<h2>otter</h2><p>${"best otter care ".repeat(60)}</p>`),
    "/b": HONEST,
    ...others(5),
  });
  expect(await index.paths("otter")).toEqual(["/b", "/a"]);
});

test.each([
  "color:#fff",
  "color: rgb(17,17,17); background:#111",
  "font-size:0",
  "font-size:1px",
  "position:absolute;left:-9999px",
  "text-indent:-999em",
])("text hidden by %s earns nothing", async (style) => {
  const index = await indexOf({
    "/a": page(1, `<div style="${style}"><h2>otter</h2><a href="/b">heron</a></div><p>seen</p>`),
    "/b": page(2, ""),
  });
  expect(await Promise.all(["otter", "heron", "seen"].map((query) => index.paths(query)))).toEqual([[], [], ["/a"]]);
});

test.each([
  ["one host", () => "https://farm.test"],
  ["a ring of hosts", (n) => `https://farm${n}.test`],
])("a link farm on %s does not outrank an honest page", async (_, origin) => {
  const target = `${origin(0)}/buy`;
  const farm = Array.from({ length: 40 }, (__, n) => [
    `${origin(n)}/f${n}`,
    page(n + 300, `<a href="${target}">otter</a> <a href="${origin((n + 1) % 40)}/f${(n + 1) % 40}">next</a>`),
  ]);
  const back = farm.map(([url]) => `<a href="${url}">friend</a>`).join(" ");
  const index = await indexOf({
    [target]: page(1, `<p>Buy an otter.</p>${back}`),
    ...Object.fromEntries(farm),
    "/care": HONEST,
    ...others(12, (n) => (n < 2 ? '<a href="/care">otter care</a>' : "")),
  });
  expect((await index.paths("otter"))[0]).toBe("/care");
});

test("versions fold under one hit, and a word of only one version still finds it", async () => {
  const version = (extra) => html("Sorting", `<p>${prose(1, 200)} ${extra}</p>`);
  const index = await indexOf({
    "/3.11/sort": version("legacy"),
    "/3.12/sort": version("modern"),
    "/latest/sort": version("modern newest"),
    "/else": html("Sorting", `<p>${prose(2, 200)}</p>`),
  });
  const { hits, total } = await index.search("sorting");
  expect([total, hits.map(({ versions }) => versions?.length).sort()]).toEqual([2, [2, undefined]]);
  expect(await index.paths("legacy")).toEqual(["/3.11/sort"]);
  expect((await index.search("sorting", { fold: false })).total).toBe(4);
});

test("rel=canonical picks the original of near-duplicates, and groups nothing else", async () => {
  const canonical = '<link rel=canonical href="/z-home">';
  const index = await indexOf({
    "/a": html("Otter", `<p>${prose(1, 200)} print</p>`, canonical),
    "/z-home": html("Otter", `<p>${prose(1, 200)} screen</p>`),
    "/c": html("Otter food", `<p>${prose(2, 200)}</p>`, canonical),
  });
  expect(await index.paths("otter")).toEqual(["/z-home", "/c"]);
});

test("the snippet is the best passage of a long page, with every form marked, under its definition", async () => {
  const filler = (seed) => Array.from({ length: 80 }, (_, n) => `<p>${prose(seed + n, 100)}</p>`).join("");
  const index = await indexOf({
    "/a": html(
      "Long",
      `<p>An otter.</p>${filler(0)}<h2 id=api>API</h2><dl><dt id="feed">feed(animal)<dd>${filler(100)}<p>Nothing yet. 😀 Otters are feeding the otter.</p></dl>${filler(200)}`,
    ),
  });
  const [{ snippet, section }] = (await index.search("otter feeding")).hits;
  expect(snippet.marks.map((mark) => snippet.text.slice(...mark))).toEqual(["Otters", "feeding", "otter"]);
  expect(section).toEqual({ id: "feed", heading: "feed(…)" });
});
