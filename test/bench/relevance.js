// nDCG@10 on the judged sites and collections, under one set of weights, and what each signal earns.
import { margin, mean, percent, printTable } from "./figures.js";
import {
  COLLECTIONS,
  collectionIndex,
  collectionQueries,
  crawled,
  isHeldOut,
  judge,
  SITES,
  siteQueries,
} from "./judged.js";
import { DOCS_15K } from "./shared.js";

/** Each signal, as the weights that turn it off. */
const SIGNALS = {
  Zones: { title: 0, heading: 0, definition: 0, emphasis: 0, code: 0, alt: 0, description: 0, keywords: 0, url: 0 },
  "Page length": { length: 0 },

  "The form as typed": { exactForm: 0, formInName: 1 },
  "Whole identifiers": { chain: 0 },
  "Proximity by word": { proximity: 0 },
  "Proximity by sentence": { sentence: 0 },
  "Whole titles, headings and definitions": { wholeTitle: 0, wholeHeading: 0, wholeDefinition: 0, wholeEntry: 0 },
  "Link text": { anchor: 0, wholeAnchor: 0 },
  "Citation index": { citation: 0 },

  "Repeated blocks": { template: 0 },
  Stuffing: { stuffing: 0 },
};

const withMargin = (values, digits = 3) => `${mean(values).toFixed(digits)} ± ${margin(values).toFixed(digits)}`;
const ndcgs = (scores) => scores.map(({ ndcg }) => ndcg);

export async function relevance(data) {
  const urls = await data.serve(SITES);
  const rows = [];
  const alone = new Map();
  const gains = new Map(Object.keys(SIGNALS).map((signal) => [signal, { sites: [], collections: [] }]));
  for (const [n, name] of [...SITES, ...COLLECTIONS].entries()) {
    const [path, isSite] = [data.scratch(`${name}.wormpack`), n < SITES.length];
    const wormery = await (isSite ? crawled(path, [urls[n]]) : collectionIndex(data, name, path));
    const queries = isSite ? siteQueries(data, name, urls[n]) : collectionQueries(data, name);
    const scores = await judge(wormery, queries);
    const heldOut = ndcgs(scores.filter(isHeldOut));
    alone.set(name, mean(ndcgs(scores)));
    rows.push([
      name,
      queries.length,
      withMargin(heldOut),
      mean(ndcgs(scores)).toFixed(3),
      percent(mean(scores.map(({ first }) => first))),
    ]);
    for (const [signal, weights] of Object.entries(SIGNALS)) {
      const without = ndcgs(await judge(wormery, queries.filter(isHeldOut), weights));
      gains.get(signal)[isSite ? "sites" : "collections"].push(...heldOut.map((ndcg, query) => ndcg - without[query]));
    }
    await wormery.close();
  }
  printTable("Relevance", ["", "Queries", "nDCG@10, held-out half", "nDCG@10, all", "First hit right, all"], rows);
  printTable(
    "What each signal adds to nDCG@10 on the held-out queries",
    ["", "Sites", "Collections"],
    [...gains].map(([signal, { sites, collections }]) => [signal, withMargin(sites, 4), withMargin(collections, 4)]),
  );

  const seeds = await data.serve(DOCS_15K);
  const together = await crawled(data.scratch("together.wormpack"), seeds);
  const mixed = [];
  for (const [n, name] of DOCS_15K.slice(0, 2).entries()) {
    const ndcg = mean(ndcgs(await judge(together, siteQueries(data, name, seeds[n]))));
    mixed.push([`${name} queries in docs-15k, nDCG@10`, `${ndcg.toFixed(3)} (${(ndcg - alone.get(name)).toFixed(3)})`]);
  }
  printTable("In one index", ["", ""], [...mixed, await spelling(data, together)]);
  await together.close();
}

async function spelling(data, wormery) {
  const isKnown = async (word) => (await wormery.search(`!${word}`, { limit: 0, correct: "none" })).total > 0;
  const verdicts = [];
  for (const [wrong, right] of data
    .lines("conformance", "misspellings", "en.tsv")
    .slice(1)
    .map((line) => line.toLowerCase().split("\t"))) {
    if (!/^[a-z]+$/.test(wrong + right) || !(await isKnown(right)) || (await isKnown(wrong))) continue;
    verdicts.push(Number((await wormery.search(wrong, { limit: 0, correct: "none" })).suggestion === right));
  }
  return [`First suggestion right, of ${verdicts.length} misspellings`, percent(mean(verdicts))];
}
