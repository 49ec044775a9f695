/** The way of a query: parse, plan, match, rank, fold, describe. */
import { Zone } from "../segment/zones.ts";
import type { Collection } from "./collection.ts";
import { probeOf, readEvidence } from "./evidence.ts";
import { matchFilter, matchSites } from "./filters.ts";
import { countFacets, groupHits } from "./groups.ts";
import { Highlighter } from "./highlight.ts";
import { hitMaker } from "./hits.ts";
import { matchPlan } from "./match.ts";
import { countOf, intersect, listOf, type PageSet, unite } from "./pages.ts";
import { planQuery } from "./plan.ts";
import { parseQuery } from "./query.ts";
import { type Ranked, Ranking } from "./rank.ts";
import { readPage } from "./reading.ts";
import { spotsOf } from "./spots.ts";
import { suggest } from "./suggest.ts";
import type { Model } from "./terms.ts";
import type { SearchOptions, SearchResult, StoredPage } from "./types.ts";

const DEFAULT_LIMIT = 10;

export async function search(model: Model, query: string, options: SearchOptions): Promise<SearchResult> {
  const { collection } = model;
  const { limit = DEFAULT_LIMIT, offset = 0, correct = "layout" } = options;
  const plan = await planQuery(model, parseQuery(query), options.typing ?? false, options.images ? Zone.alt : 0);
  const matches = await matchPlan(collection, plan, await allowedPages(collection, options));

  const suggestion = await suggest(model, query, plan, options.typing ?? false);
  if (
    suggestion &&
    !suggestion.replacesFound &&
    countOf(matches.full) === 0 &&
    (correct === "all" || (correct === "layout" && suggestion.isLayout))
  ) {
    const result = await search(model, suggestion.query, { ...options, correct: "none" });
    if (result.total > 0) return { ...result, suggestion: suggestion.query, corrected: true };
  }

  const ranking = new Ranking(model, plan, matches);
  const matching = unite(matches.full.slice(), matches.partial);
  const related = options.fold === false ? [] : listOf(intersect(matching.slice(), collection.inFamilies));

  const fold = <T>(items: T[], pageOf: (item: T) => number): T[] =>
    options.fold === false ? items : firstOfFamilies(collection, items, pageOf);
  const total = countOf(matching) - related.length + new Set(related.map((page) => collection.family[page])).size;
  const everything =
    options.sort === "date" || options.group?.length ? fold(await ranking.all(), ({ page }) => page) : undefined;
  const byDate = (a: Ranked, b: Ranked): number =>
    Number(ranking.isPartial(a.page)) - Number(ranking.isPartial(b.page)) ||
    collection.days[b.page] - collection.days[a.page];
  let ranked = options.sort === "date" && everything ? everything.toSorted(byDate) : [];
  const wanted = Math.min(offset + limit, total);
  for (let count = wanted; ranked.length < wanted; count *= 4)
    ranked = fold(await ranking.top(count), ({ page }) => page);

  const toHit = hitMaker(ranking, related, options);
  const hits = await Promise.all(ranked.slice(offset, offset + limit).map(toHit));
  return {
    hits: options.images ? hits.filter((hit) => hit.images?.length) : hits,
    total,
    ...(suggestion && { suggestion: suggestion.query }),
    ...(plan.completed && { completed: true }),
    ...(options.facets && {
      facets: countFacets(
        collection,
        fold(listOf(matching), (page) => page),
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
  const probe = probeOf(plan);
  const [evidence] = await readEvidence(model, probe, [page]);
  const { spots } = spotsOf(model, probe, page, evidence);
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
  return sets.reduce((allowed, set) => intersect(set, allowed), collection.live);
}

/** Keeps the first of each group of near-duplicates. */
function firstOfFamilies<T>({ family }: Collection, items: T[], pageOf: (item: T) => number): T[] {
  const seen = new Set<number>();
  return items.filter((item) => {
    const own = family[pageOf(item)];
    return own === 0 || (!seen.has(own) && Boolean(seen.add(own)));
  });
}
