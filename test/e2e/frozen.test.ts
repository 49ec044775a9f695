// What each released format stored must open whole in every later build.
import fs from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { toMarkdown } from "../../src/cli/markdown.ts";
import { FORMAT_VERSION } from "../../src/version.ts";
import { call, openBrowser, serveApp } from "../support/app.ts";
import { openEngine, scratch } from "../support/engine.ts";

const FORMATS = Array.from({ length: FORMAT_VERSION }, (_, n) => n + 1);

async function expectWhole(ask) {
  const titles = async (query) =>
    (await ask("search", query)).hits
      .filter((hit) => !hit.missing)
      .map(({ title }) => title)
      .sort();
  expect([await ask("check"), (await ask("stats")).pages]).toEqual([[], 15]);
  expect(
    await Promise.all(["eat fish", "river diet", "выдра", "服器", "second", "!draft0", "after:2024"].map(titles)),
  ).toEqual([["Otters"], ["Otters", "Zoo"], ["Выдры"], ["Выдры"], ["Note 0"], [], ["Otters"]]);
  const [{ rules, icon, counts }] = await ask("sites");
  expect([rules.exclude, icon, counts]).toEqual([
    ["/never"],
    `${rules.roots[0]}icon.svg`,
    { indexed: 3, duplicates: 1, skipped: 0, failed: 1, queued: 0 },
  ]);
  expect(await ask("image", icon)).toBeDefined();
  expect(toMarkdown((await ask("read", `${rules.roots[0]}otters.html`)).blocks)).toBe(
    "# Otters\n\n## Food {#food}\n\nThey ate max_fish_size daily.\n- Trout\n\n| Age | 9\n\n````\nfeed()\n````\n\n[Image: A portrait]",
  );
  await ask("add", [{ url: "https://added.test/new", text: "still writable" }]);
  expect((await ask("stats")).pages).toBe(16);
}

test.each(FORMATS)("the pack of format %i opens, and imports", async (format) => {
  const file = scratch("frozen.wormpack");
  fs.copyFileSync(`test/frozen/format-${format}.wormpack`, file);
  const importer = openEngine();
  await importer.importPack(file);
  for (const engine of [importer, openEngine({ file })])
    await expectWhole((method, ...args) => engine[method](...args));
});

test.each(FORMATS)("the IndexedDB image of format %i opens", async (format) => {
  const server = await serveApp();
  const page = await openBrowser(`${server.origin}/icon-192.png`, { expected: /404|Content Security Policy/ });
  const image = JSON.parse(gunzipSync(fs.readFileSync(`test/frozen/format-${format}.indexeddb.json.gz`)).toString());
  await page.evaluate(async (stores) => {
    const opening = indexedDB.open("wormery", 1);
    opening.onupgradeneeded = () => {
      for (const [name, rows] of Object.entries(stores)) {
        const store = opening.result.createObjectStore(name);
        for (const [key, type, values] of rows)
          store.put(
            {
              Array: values,
              Uint8Array: new Uint8Array(values),
              ArrayBuffer: new Uint8Array(values).buffer,
              Object: { file: key, blob: new Blob([new Uint8Array(values)]) },
            }[type],
            key,
          );
      }
    };
    await new Promise((resolve) => (opening.onsuccess = resolve));
    opening.result.close();
  }, image);
  // The frozen site's refresh has long been due, and its server is gone.
  await page.clock.setFixedTime(0);
  await page.goto(server.url);
  await expectWhole((...args) => call(page, ...args));
});
