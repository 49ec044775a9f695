import { seek } from "../codec/arrays.ts";
import { LABEL_SIZE, LabelField } from "../links/anchors.ts";
import { Zone } from "../segment/zones.ts";
import { has, setOf } from "./pages.ts";
import type { Ranked, Ranking } from "./rank.ts";
import type { QueryTerm } from "./terms.ts";
import type { Factor } from "./types.ts";

/** The parts of a page's score, which add up to it. */
export function explain(ranking: Ranking, { page, score, bonuses = [] }: Ranked): Factor[] {
  const { model } = ranking;
  const only = setOf(model.collection.size, [page]);
  const factors: Factor[] = [];
  for (const term of ranking.plan.terms.filter(({ pages }) => has(pages, page))) {
    model.addScores(term, only);
    factors.push({ factor: "word", value: model.sums[page], detail: [term.text, ...zonesOf(term, page)] });
    model.sums[page] = 0;
  }
  factors.push(...bonuses);
  // With filters alone there is nothing for the citation index to multiply, and it is the whole score.
  if (factors.length === 0) return [{ factor: "citation", value: score }];
  const sum = (): number => factors.reduce((total, factor) => total + factor.value, 0);
  factors.push({ factor: "citation", value: sum() * (model.citationFactor(page) - 1) });
  factors.push({ factor: "stuffing", value: sum() * (model.stuffingFactor(page) - 1) });
  if (ranking.isPartial(page)) factors.push({ factor: "partial", value: sum() * (ranking.partialFactor - 1) });
  return factors.filter((factor) => factor.value !== 0);
}

function zonesOf({ lists }: QueryTerm, page: number): string[] {
  let zones = 0;
  for (const { shard, list } of lists.flatMap(({ text }) => text)) {
    const { count } = list.entry;
    const at = seek(list.columns, 0, count, page - shard.base);
    if (at < count && list.columns[at] === page - shard.base) zones |= list.columns[count * 2 + at];
  }
  const isCited = lists
    .flatMap(({ links }) => links)
    .some(({ shard, labels }) =>
      labels.some((value, at) => at % LABEL_SIZE === LabelField.page && shard.pages[value] === page),
    );
  const names = Object.entries(Zone).flatMap(([name, zone]) => (zones & zone ? [name] : []));
  return isCited ? [...names, "link"] : names;
}
