// The index against a naive model of it.
import fc from "fast-check";
import { expect, test } from "vitest";
import { makeEntry } from "../../src/catalog/ledger.ts";
import { Library } from "../../src/catalog/library.ts";
import { loadManifest } from "../../src/catalog/manifest.ts";
import { DEFAULT_RULES, makeSite } from "../../src/catalog/site.ts";
import { Worm } from "../../src/crawl/worm.ts";
import { PackFile } from "../../src/platform/node/pack-file.ts";
import { Collection } from "../../src/search/collection.ts";
import { matchPlan } from "../../src/search/match.ts";
import { planQuery } from "../../src/search/plan.ts";
import { parseQuery } from "../../src/search/query.ts";
import { Retriever } from "../../src/search/retrieve.ts";
import { search } from "../../src/search/search.ts";
import { Model } from "../../src/search/terms.ts";
import { WEIGHTS } from "../../src/search/weights.ts";
import { CachedFiles } from "../../src/storage/files.ts";
import { compareOriginality, keyOf } from "../../src/url/identity.ts";
import { openEngine, scratch } from "../support/engine.ts";
import { prose, word } from "../support/text.js";

/** A library that merges and derives only when told to. */
async function openLibrary(file) {
  const store = new PackFile(file);
  const unlock = await store.lock();
  const library = await Library.open(store, await loadManifest(store), { pause: async () => {}, onCommit() {} });
  const { catalog } = library;
  const hold = (url, checksum) =>
    catalog.hold(
      "s",
      Object.assign(catalog.ledger("s").get(keyOf(url)) ?? makeEntry(url, keyOf(url)), { status: "held" }),
      checksum,
    );
  return {
    library,
    async add(documents) {
      const { segment, results } = await new Worm().build(documents);
      await library.commit([segment], () => {
        if (!catalog.site("s")) catalog.manifest.sites.push(makeSite("s", "s", "added", DEFAULT_RULES, 1));
        for (const { url, checksum } of results) hold(url, checksum);
      });
    },
    remove: (url) => library.commit([], () => catalog.ledger("s").has(keyOf(url)) && hold(url, 0)),
    model: async () =>
      new Model(
        await Collection.open([{ files: new CachedFiles(store, 1e6), manifest: await loadManifest(store) }]),
        WEIGHTS,
      ),
    close: () => unlock().then(() => store.close()),
  };
}

const scored = async (model, query) =>
  (await search(model, query, { limit: 100, fold: false })).hits.map(({ url, score, snippet }) => [
    url,
    score,
    snippet,
  ]);

test("random adds, replacements, removals, merges and reopenings agree with a map of texts", async () => {
  const url = fc.nat(11).map((n) => `https://site.test/${n}`);
  // Few distinct texts, so that copies arise and take over from their originals.
  const text = fc.nat(14).map((seed) => prose(seed, 6 + seed * 3, 12));
  const step = fc.oneof(
    { weight: 5, arbitrary: fc.record({ add: fc.array(fc.record({ url, text }), { minLength: 1, maxLength: 5 }) }) },
    { weight: 3, arbitrary: fc.record({ remove: url }) },
    fc.record({ merge: fc.boolean() }),
    fc.constant({ reopen: true }),
  );
  const queries = [word(1), word(7), `${word(2)} ${word(9)}`, `"${word(1)} ${word(2)}"`, `${word(3)} -${word(5)}`];
  const isMatch = [
    (text) => text.includes(word(1)),
    (text) => text.includes(word(7)),
    (text) => text.includes(word(2)) || text.includes(word(9)),
    (text) => text.replaceAll(".", "").includes(`${word(1)} ${word(2)}`),
    (text) => text.includes(word(3)) && !text.includes(word(5)),
  ];
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 5, maxLength: 25 }), async (steps) => {
      const file = scratch("index.wormpack");
      const texts = new Map();
      let index = await openLibrary(file);
      for (const { add, remove, merge, reopen } of steps) {
        if (add) await index.add(add);
        if (remove) await index.remove(remove);
        if (merge !== undefined) await index.library.rest(merge);
        if (reopen) index = await index.close().then(() => openLibrary(file));
        for (const document of add ?? []) texts.set(document.url, document.text);
        texts.delete(remove);
      }
      const originals = [...texts].filter(
        ([own, content]) => ![...texts].some(([other, same]) => same === content && compareOriginality(other, own) < 0),
      );
      const fresh = await openLibrary(scratch("fresh.wormpack"));
      if (originals.length > 0) await fresh.add(originals.map(([own, content]) => ({ url: own, text: content })));
      await Promise.all([index.library.derive(), fresh.library.derive()]);
      const [model, freshModel] = await Promise.all([index.model(), fresh.model()]);
      for (const [n, query] of queries.entries()) {
        const hits = await scored(model, query);
        expect(hits).toEqual(await scored(freshModel, query));
        // With ten full matches the partial ones are left out, which the naive test does not know.
        if (n !== 2)
          expect(hits.map(([own]) => own).sort()).toEqual(
            originals
              .filter(([, content]) => isMatch[n](content))
              .map(([own]) => own)
              .sort(),
          );
      }
      await Promise.all([index.close(), fresh.close()]);
      await openEngine({ file }).close();
    }),
    { seed: 2, numRuns: 40 },
  );
});

test("pruned retrieval equals exhaustive retrieval over several segments with deletions", async () => {
  const index = await openLibrary(scratch("index.wormpack"));
  for (let segment = 0; segment < 5; segment++) {
    await index.add(
      Array.from({ length: 900 }, (_, n) => ({
        url: `https://site.test/${segment * 700 + n}`,
        title: prose(n + segment, 3, 300),
        text: prose(segment * 1000 + n, 20 + ((n * 37) % 200), 3000),
      })),
    );
  }
  const model = await index.model();
  expect(model.collection.shards).toHaveLength(5);
  let [pruned, exhaustive] = [0, 0];
  const inOrder = (scored) => scored.toSorted((a, b) => b.score - a.score || a.page - b.page);
  for (let seed = 0; seed < 60; seed++) {
    // Any word will do, so that blocks differ in which terms they have.
    const query = `${prose(seed + 9000, 1 + (seed % 3), 300)} ${word(300 + seed * 5)}`.replaceAll(" ", " OR ");
    const plan = await planQuery(model, parseQuery(query), false, 0);
    const { full } = await matchPlan(model.collection, plan, model.collection.live);
    const retriever = new Retriever(model, plan.terms);
    const best = retriever.best(full, 5);
    pruned += retriever.scoredPages;
    const all = inOrder(retriever.all(full));
    exhaustive += all.length;
    expect(inOrder(best)).toEqual(all.filter(({ score }) => score >= (all[4]?.score ?? 0)));
  }
  expect(pruned).toBeLessThan(exhaustive * 0.8);
  await index.close();
});

test("whatever odd addresses and markup go in, the index passes its checker and its export imports", async () => {
  const from = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), maxLength, size: "max" });
  const address = from(
    "/ / . .. % %2e %25 %34 %31 %75 a tm_x=1 u ? & # ;jsessionid=1 ;%6Asessionid=2 é \\".split(" "),
    8,
  );
  const markup = from(
    [
      ..."<p> <h1> </h1> <dt\tid=a.b> <dd> <pre> </pre> <table><tr><td> </table> <li> <code> </code> <dfn> <br> </a> <title>".split(
        " ",
      ),
      "<a href='#x'>",
      "<a href=/y>",
      "<img src=i.png alt='ｶﾞ z'>",
      "<b style='font-size:0'>",
      "<base href='//o/'>",
      "&#0;",
      "&#xd800;",
      "b",
      "a.b",
      "Ab",
      "x_y",
      "--f",
      "c++",
      "é",
      "e\u0301",
      "ｶ",
      "ﾞ",
      "漢",
      "字",
      "𠀀",
      "ก",
      "ั",
      "ﷺ",
      "\u00ad",
      "'",
      " ",
      "\n",
      ". ",
      "¶",
    ],
    40,
  );
  const pages = fc.sample(fc.tuple(address, markup), { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 1500) });
  const [engine, importer] = [openEngine(), openEngine()];
  for (const half of [0, 1])
    await engine.add(
      pages.filter((_, n) => n % 2 === half).map(([path, html]) => ({ url: `https://site.test/${path}`, html })),
    );
  await importer.importPack(await engine.exportPack());
  expect((await importer.stats()).pages).toBeGreaterThan(500);
  for (const query of ["漢字", '"a.b"', "ｶﾞ", "x SENTENCE y", "กั", "e*"])
    expect(await importer.search(query)).toEqual(await engine.search(query));
});
