/** The way of a query: parse, plan, match, rank, fold, describe. */
import { groupBy } from "../codec/maps.ts";
import { DAY_MS } from "../page/page.ts";
import { Zone } from "../segment/zones.ts";
import type { Collection } from "./collection.ts";
import { matchFilter, matchSites, type PageSet } from "./filters.ts";
import { countFacets, groupHits } from "./groups.ts";
import { Highlighter } from "./highlight.ts";
import { hasWord, listOf, matchPlan, Tier } from "./match.ts";
import { type Plan, planQuery } from "./plan.ts";
import { parseQuery } from "./query.ts";
import { type Ranked, Ranking } from "./rank.ts";
import { findImages, readPage } from "./reading.ts";
import { describe, spotsOf } from "./snippet.ts";
import { suggest } from "./suggest.ts";
import type { Model } from "./terms.ts";
import type { Hit, SearchOptions, SearchResult, StoredPage } from "./types.ts";

const DEFAULT_LIMIT = 10;
const VERSIONS_LISTED = 20;

export async function search(model: Model, query: string, options: SearchOptions): Promise<SearchResult> {
  const { collection } = model;
  const { limit = DEFAULT_LIMIT, offset = 0, correct = "layout" } = options;
  const plan = await planQuery(model, parseQuery(query), options.typing ?? false, options.images ? Zone.alt : 0);
  const tiers = await matchPlan(collection, plan, await allowedPages(collection, options));

  const suggestion = await suggest(model, query, plan, options.typing ?? false);
  if (
    suggestion &&
    !suggestion.replacesFound &&
    !tiers.includes(Tier.full) &&
    (correct === "all" || (correct === "layout" && suggestion.isLayout))
  ) {
    const result = await search(model, suggestion.query, { ...options, correct: "none" });
    if (result.total > 0) return { ...result, suggestion: suggestion.query, corrected: true };
  }

  const ranking = new Ranking(model, plan, tiers);

  const fold = <T>(items: T[], pageOf: (item: T) => number): T[] =>
    options.fold === false ? items : firstOfFamilies(collection, items, pageOf);
  const total = countHits(collection, tiers, options.fold !== false);
  const everything =
    options.sort === "date" || options.group?.length ? fold(await ranking.all(), ({ page }) => page) : undefined;
  let ranked =
    options.sort === "date" && everything
      ? everything.toSorted(
          (a, b) => tiers[b.page] - tiers[a.page] || collection.days[b.page] - collection.days[a.page],
        )
      : [];
  const wanted = Math.min(offset + limit, total);
  for (let count = wanted; ranked.length < wanted; count *= 4)
    ranked = fold(await ranking.top(count), ({ page }) => page);

  const toHit = hitMaker(ranking, options);
  const hits = await Promise.all(ranked.slice(offset, offset + limit).map(toHit));
  return {
    hits: options.images ? hits.filter((hit) => hit.images?.length) : hits,
    total,
    ...(suggestion && { suggestion: suggestion.query }),
    ...(plan.completed && { completed: true }),
    ...(options.facets && {
      facets: countFacets(
        collection,
        fold(listOf(tiers), (page) => page),
      ),
    }),
    ...(options.group && everything && { groups: await groupHits(model, everything, options.group, toHit) }),
  };
}

/** A stored page with the words of `query` marked; undefined if the URL is not in the collection. */
export async function read(model: Model, url: string, query: string): Promise<StoredPage | undefined> {
  const page = await model.collection.find(url);
  if (page < 0) return undefined;
  const plan = await planQuery(model, parseQuery(query), false, 0);
  const { spots } = await spotsOf(new Ranking(model, plan, new Uint8Array()), { page, score: 0 });
  return readPage(model.collection, page, new Highlighter(plan), spots[0]?.block ?? -1);
}

async function allowedPages(
  collection: Collection,
  { within, sites, language, type }: SearchOptions,
): Promise<PageSet> {
  const sets = await Promise.all([
    ...(within ? [matchSites(collection, within)] : []),
    ...(sites ? [collection.pagesOfSites(sites)] : []),
    ...(language ? [matchFilter(collection, { kind: "filter", field: "lang", value: language })] : []),
    ...(type ? [matchFilter(collection, { kind: "filter", field: "type", value: type })] : []),
  ]);
  return sets.reduce((allowed, set) => set.map((found, page) => found & allowed[page]), collection.live);
}

function countHits({ family, inFamilies }: Collection, tiers: Uint8Array, folds: boolean): number {
  let count = 0;
  for (let page = 0; page < tiers.length; page++) count += Math.min(1, tiers[page]);
  const related = folds ? inFamilies.filter((page) => tiers[page] !== Tier.none) : [];
  return count - related.length + new Set(related.map((page) => family[page])).size;
}

/** Keeps the first of each group of near-duplicates. */
function firstOfFamilies<T>({ family }: Collection, items: T[], pageOf: (item: T) => number): T[] {
  const seen = new Set<number>();
  return items.filter((item) => {
    const own = family[pageOf(item)];
    return own === 0 || (!seen.has(own) && Boolean(seen.add(own)));
  });
}

function hitMaker(ranking: Ranking, options: SearchOptions): (ranked: Ranked) => Promise<Hit> {
  const { collection } = ranking.model;
  const describes = options.snippets !== false && !options.images;
  const highlighter = describes || options.images ? new Highlighter(ranking.plan) : undefined;
  let families: Map<number, number[]> | undefined;
  const versionsOf = (page: number): number[] => {
    if (collection.family[page] === 0 || options.fold === false) return [];
    families ??= groupBy(
      collection.inFamilies.filter((other) => ranking.tiers[other] !== Tier.none),
      (match) => collection.family[match],
    );
    return (families.get(collection.family[page]) ?? []).filter((other) => other !== page);
  };

  return async (ranked) => {
    const { page, score } = ranked;
    const [label, description, versions] = await Promise.all([
      collection.label(page),
      describes && highlighter ? describe(ranking, ranked, highlighter) : undefined,
      Promise.all(versionsOf(page).map((other) => collection.label(other))),
    ]);
    const hit: Hit = {
      ...label,
      score,
      language: collection.languages.values[collection.language[page]],
      type: collection.typeOf(page),
      ...description,
    };
    if (collection.days[page] > 0) hit.date = new Date(collection.days[page] * DAY_MS).toISOString().slice(0, 10);
    if (ranking.tiers[page] === Tier.partial) hit.missing = missingWords(ranking.plan, page);
    if (versions.length > 0) hit.versions = versions.sort((a, b) => (a.url < b.url ? -1 : 1)).slice(0, VERSIONS_LISTED);
    if (options.images && highlighter) hit.images = await findImages(collection, page, label.url, highlighter);
    if (options.explain) hit.explanation = ranking.explain(ranked);
    return hit;
  };
}

/** Neighbouring characters that a page lacks are reported as one word. */
function missingWords({ words }: Plan, page: number): string[] {
  const lacks = words.map((word) => !hasWord(word, page));
  const missing: string[] = [];
  for (const [n, word] of words.entries()) {
    if (!lacks[n]) continue;
    if (word.isCharacter && lacks[n - 1] && words[n - 1].isCharacter) missing[missing.length - 1] += word.text;
    else missing.push(word.text);
  }
  return [...new Set(missing)];
}
