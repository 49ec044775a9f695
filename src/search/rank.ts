/** Orders the matching pages: BM25F picks the candidates, and the signals that need positions reorder the best. */
import { compareText } from "../codec/arrays.ts";
import { gather } from "../codec/awaitable.ts";
import { groupBy } from "../codec/maps.ts";

import type { Collection } from "./collection.ts";
import {
  bestLabels,
  bestNames,
  bestSentence,
  type Evidence,
  type LabelMatch,
  type Probe,
  probeOf,
  proximity,
  readEvidence,
} from "./evidence.ts";
import type { Matches } from "./match.ts";
import { has } from "./pages.ts";
import type { Plan } from "./plan.ts";
import { byScore, Retriever, type Scored } from "./retrieve.ts";
import type { Model } from "./terms.ts";
import type { Factor } from "./types.ts";
import { RERANKED } from "./weights.ts";

export interface Ranked extends Scored {
  /** What reranking found and added, for the pages that it saw. */
  evidence?: Evidence;
  label?: LabelMatch;
  bonuses?: Factor[];
}

export class Ranking {
  readonly model: Model;
  readonly plan: Plan;
  readonly probe: Probe;
  readonly matches: Matches;
  private readonly retriever: Retriever;
  private head: Ranked[] | undefined;
  /** What partial matches are multiplied by, to stand below every full match. */
  partialFactor = 1;

  constructor(model: Model, plan: Plan, matches: Matches) {
    this.model = model;
    this.plan = plan;
    this.probe = probeOf(plan);
    this.matches = matches;
    this.retriever = new Retriever(model, plan.terms);
  }

  /** The first `count` pages, or more. A longer list starts with a shorter one. */
  async top(count: number): Promise<Ranked[]> {
    const wanted = Math.max(count, RERANKED);
    const full = this.retriever.best(this.matches.full, wanted);
    const partial = full.length < wanted ? this.retriever.best(this.matches.partial, wanted - full.length) : [];
    const { collection } = this.model;
    const candidates = [...(await breakTies(collection, full)), ...(await breakTies(collection, partial))];
    this.head ??= await this.rerank(candidates.slice(0, RERANKED));
    return [...this.head, ...candidates.slice(RERANKED, wanted).map((scored) => this.demoted(scored))];
  }

  /** Every matching page, best first; ties past the head are in no order. */
  async all(): Promise<Ranked[]> {
    const head = await this.top(0);
    const seen = new Set(head.map(({ page }) => page));
    const rest = [this.matches.full, this.matches.partial].flatMap((pages) => this.retriever.all(pages));
    return head.concat(rest.filter(({ page }) => !seen.has(page)).map((scored) => this.demoted(scored)));
  }

  isPartial(page: number): boolean {
    return has(this.matches.partial, page);
  }

  private demoted(ranked: Ranked): Ranked {
    return this.isPartial(ranked.page) ? { ...ranked, score: ranked.score * this.partialFactor } : ranked;
  }

  private async rerank(candidates: readonly Scored[]): Promise<Ranked[]> {
    const { model, probe } = this;
    if (probe.terms.length === 0) return [...candidates];
    const pages = candidates.map(({ page }) => page).sort((a, b) => a - b);
    const evidence = await readEvidence(model, probe, pages);
    const labels = bestLabels(model, probe, pages);
    const sites = this.siteEvidence(candidates);
    const ranked = candidates.map(({ page, score }): Ranked => {
      const own = evidence[pages.indexOf(page)];
      const bonuses = this.bonuses(own, labels.get(page)?.value ?? 0, sites.get(model.collection.host[page]) ?? 0);
      return {
        page,
        evidence: own,
        label: labels.get(page),
        bonuses,
        score: score + model.priors[page] * bonuses.reduce((sum, bonus) => sum + bonus.value, 0),
      };
    });
    const scores = (partial: boolean): number[] =>
      ranked.filter(({ page }) => this.isPartial(page) === partial).map(({ score }) => score);
    this.partialFactor = Math.min(1, (0.99 * Math.min(...scores(false))) / Math.max(Number.MIN_VALUE, ...scores(true)));
    return breakTies(model.collection, ranked.map((each) => this.demoted(each)).sort(byScore));
  }

  private bonuses(evidence: Evidence, label: number, site: number): Factor[] {
    const { probe } = this;
    const { weights } = this.model;
    const names = bestNames(probe, evidence, weights).map((name) => name.value);
    const several = probe.terms.length > 1;
    const sentence = several ? bestSentence(probe, evidence) : 0;
    const shares: [Factor["factor"], number][] = [
      ["name", Math.max(...names) + weights.secondName * Math.min(...names)],
      ["anchor", weights.wholeAnchor * label],
      ["proximity", weights.proximity * proximity(probe, evidence)],
      ["sentence", weights.sentence * sentence * sentence],
      ["site", weights.site * site],
    ];
    return shares.map(([factor, share]) => ({ factor, value: share * probe.weight }));
  }

  /** For each host, from 0 to 1: how strong its candidates are together, against the strongest host's. */
  private siteEvidence(candidates: readonly Scored[]): Map<number, number> {
    const { collection, weights } = this.model;
    const hosts = [...groupBy(candidates, ({ page }) => collection.host[page])];
    const totals = hosts.map(([, own]) =>
      dampedSum(
        own.map(({ score }) => score),
        weights.groupDamping,
      ),
    );
    const highest = Math.max(Number.MIN_VALUE, ...totals);
    return new Map(hosts.map(([host], n) => [host, totals[n] / highest]));
  }
}

/** A sum of scores, best first, in which each counts `damping` times as much as the one before. */
export function dampedSum(scores: readonly number[], damping: number): number {
  return scores.reduceRight((sum, score) => score + damping * sum, 0);
}

/** Above this many ties it is cheaper to read every URL than each one's block. */
const MANY_TIES = 500;

/** Puts pages of equal score in the order of their URLs. `sorted` is best first. */
async function breakTies<T extends Scored>(collection: Collection, sorted: T[]): Promise<T[]> {
  const tied = sorted.filter(({ score }, n) => score === sorted[n - 1]?.score || score === sorted[n + 1]?.score);
  if (tied.length === 0) return sorted;
  const all = tied.length > MANY_TIES ? await collection.labels() : undefined;
  const labels = all ? tied.map(({ page }) => all[page]) : await gather(tied, ({ page }) => collection.label(page));
  const urls = new Map(tied.map(({ page }, n) => [page, labels[n].url]));
  return sorted.sort((a, b) => byScore(a, b) || compareText(urls.get(a.page) ?? "", urls.get(b.page) ?? ""));
}
