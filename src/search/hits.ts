/** Turns ranked pages into the hits that a caller sees. */
import { compareText } from "../codec/arrays.ts";
import { gather } from "../codec/awaitable.ts";
import { DAY_MS } from "../page/page.ts";
import { explain } from "./explain.ts";
import { Highlighter } from "./highlight.ts";
import { hasWord } from "./match.ts";
import type { Plan } from "./plan.ts";
import type { Ranked, Ranking } from "./rank.ts";
import { findImages } from "./reading.ts";
import { describe } from "./snippet.ts";
import type { Hit, SearchOptions } from "./types.ts";

const VERSIONS_LISTED = 20;

/** `related` are the matching pages that have near-duplicates. */
export function hitMaker(
  ranking: Ranking,
  related: readonly number[],
  options: SearchOptions,
): (ranked: Ranked) => Promise<Hit> {
  const { collection } = ranking.model;
  const { family, days } = collection;
  const describes = options.snippets !== false && !options.images;
  const highlighter = describes || options.images ? new Highlighter(ranking.plan) : undefined;
  return async (ranked) => {
    const { page, score } = ranked;
    const others =
      family[page] === 0 ? [] : related.filter((other) => other !== page && family[other] === family[page]);
    const [[{ url, title }, ...versions], description] = await Promise.all([
      gather([page, ...others], (each) => collection.label(each)),
      describes && highlighter ? describe(ranking, ranked, highlighter) : undefined,
    ]);
    const hit: Hit = {
      url,
      title,
      score,
      language: collection.languages.values[collection.language[page]],
      type: collection.typeOf(page),
      ...description,
    };
    if (days[page] > 0) hit.date = new Date(days[page] * DAY_MS).toISOString().slice(0, 10);
    if (ranking.isPartial(page)) hit.missing = missingWords(ranking.plan, page);
    if (versions.length > 0)
      hit.versions = versions.sort((a, b) => compareText(a.url, b.url)).slice(0, VERSIONS_LISTED);
    if (options.images && highlighter) hit.images = await findImages(collection, page, url, highlighter);
    if (options.explain) hit.explanation = explain(ranking, ranked);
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
