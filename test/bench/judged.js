// Judged queries, and indexes to ask them of.
import { openWormery } from "../../dist/node/src/platform/node/index.js";

export const SITES = ["postgres", "python", "office-ru", "office-zh", "gimp-uk"];
export const COLLECTIONS = ["cranfield", "scifact", "xquad-ru", "xquad-zh", "unlp2026-uk"];
const COLLECTION_URL = "https://collection.invalid/";

/** Each query with the gain of each of its right URLs. */
export function siteQueries(data, name, url) {
  return data.lines("judged", "sites", `${name}.tsv`).map((line) => {
    const [text, pages] = line.split("\t");
    return {
      text,
      gains: new Map(pages.split(" ").map((page) => [url + page.replace(/(^|\/)index\.html$/, "$1"), 1])),
    };
  });
}

export function collectionQueries(data, name) {
  const queries = new Map(
    data
      .lines("judged", "collections", name, "queries.jsonl")
      .map((line) => JSON.parse(line))
      .map(({ _id, text }) => [_id, { text, gains: new Map() }]),
  );
  for (const [query, page, gain] of data
    .lines("judged", "collections", name, "qrels.tsv")
    .slice(1)
    .map((line) => line.split("\t"))) {
    if (Number(gain) > 0) queries.get(query)?.gains.set(COLLECTION_URL + encodeURIComponent(page), Number(gain));
  }
  return [...queries.values()].filter(({ gains }) => gains.size > 0);
}

export async function crawled(path, seeds) {
  const wormery = openWormery({ path });
  await wormery.crawl({ seeds, pace: "full" });
  return wormery;
}

export async function collectionIndex(data, name, path) {
  const wormery = openWormery({ path });
  const corpus = data.lines("judged", "collections", name, "corpus.jsonl").map((line) => JSON.parse(line));
  await wormery.add(
    corpus.map(({ _id, title, text }) => ({ url: COLLECTION_URL + encodeURIComponent(_id), title, text })),
  );
  await wormery.stats();
  return wormery;
}

/** nDCG@10 of each query, and whether its first hit is right. */
export async function judge(wormery, queries, weights) {
  const discounted = (gains) => gains.slice(0, 10).reduce((sum, gain, rank) => sum + gain / Math.log2(rank + 2), 0);
  const scores = [];
  for (const { text, gains } of queries) {
    const { hits } = await wormery.search(text, { snippets: false, weights });
    const found = hits.map(({ url }) => gains.get(url.replace(/\/index\.html$/, "/")) ?? 0);
    scores.push({
      ndcg: discounted(found) / discounted([...gains.values()].sort((a, b) => b - a)),
      first: Number(found[0] > 0),
    });
  }
  return scores;
}

/** Weights are tuned on the even-numbered queries alone. */
export const isHeldOut = (_, n) => n % 2 === 1;
