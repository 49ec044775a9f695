import { expect, test } from "vitest";
import { emptyManifest, encodeManifest } from "../../src/catalog/manifest.ts";
import { DEFAULT_RULES } from "../../src/catalog/site.ts";
import { openEngine } from "../support/engine.ts";
import { manyPages, startSite } from "../support/site.ts";

const ODD = [undefined, null, "", "x", -1, 1.5, 1e15, Number.NaN, Number.POSITIVE_INFINITY, [], [null], {}, true];
const CALLS =
  `search complete read image attach detach crawl resume refresh cancel editSite removeSite add addFiles importPack
  importPacks inspectPack exportPack exportRecipe pages outsideSites changes setBlockList`.split(/\s+/);
const SEARCH_OPTIONS = "limit offset snippets typing correct within sites language type sort group fold weights".split(
  " ",
);

test("any odd argument gives a result or a named refusal, and leaves the index whole", async () => {
  const [site, engine] = [await startSite(manyPages(2)), openEngine()];
  const [id] = (await engine.crawlSite(site.url())).sites;
  const unnamed = [];
  let refusals = 0;
  for (const odd of ODD) {
    const calls = [
      ...CALLS.map((name) => [name, odd]),
      ...["complete", "read", "search"].map((name) => [name, site.url(), odd]),
      ...SEARCH_OPTIONS.map((option) => ["search", "marker1", { [option]: odd }]),
      ...["site", "outcome", "filter", "offset"].map((option) => ["pages", { [option]: odd }]),
      ...["name", "schedule", "maxPages", "roots", "scope"].map((rule) => ["editSite", id, { [rule]: odd }]),
      ["editSite", id, { schedules: [{ pattern: "/", hours: odd }] }],
      ["addFiles", [], odd],
      [
        "addFiles",
        [{ path: `${ODD.indexOf(odd)}.txt`, blob: new Blob([`note ${ODD.indexOf(odd)}`]), modified: odd }],
        { name: "Notes" },
      ],
    ];
    for (const [name, ...args] of calls) {
      await engine[name](...args).catch((error) => {
        refusals++;
        if (!["argument", "unreadable"].includes(error.code) || error.message.startsWith("Nothing was stored"))
          unnamed.push([name, args, error.message]);
      });
    }
    await engine.detach(odd);
  }
  expect(unnamed).toEqual([]);
  expect(refusals).toBeGreaterThan(300);
  expect((await engine.sites())[0]).toMatchObject({ counts: { indexed: 3 }, rules: { scope: DEFAULT_RULES.scope } });
});

test("a manifest that could not be opened again is never written", () => {
  expect(() => encodeManifest({ ...emptyManifest(), nextFile: Number.POSITIVE_INFINITY })).toThrow(
    /Nothing was stored.*nextFile/,
  );
});
