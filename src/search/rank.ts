/** Orders the matching pages: BM25F picks the candidates, and the signals that need positions reorder the best. */
import { compareText, indexIn } from "../codec/arrays.ts";
import { groupBy } from "../codec/maps.ts";
import { Zone } from "../segment/zones.ts";
import type { Collection } from "./collection.ts";
import {
  bestLabels,
  bestNames,
  bestSentence,
  type Evidence,
  type Probe,
  probeOf,
  proximity,
  readEvidence,
} from "./evidence.ts";
import { Tier } from "./match.ts";
import type { Plan } from "./plan.ts";
import { byScore, Retriever, type Scored } from "./retrieve.ts";
import { IN_LINK, type Model } from "./terms.ts";
import type { Factor } from "./types.ts";
import { RERANKED } from "./weights.ts";

export interface Ranked extends Scored {
  /** What reranking found and added, for the pages that it saw. */
  evidence?: Evidence;
  bonuses?: Factor[];
}

export class Ranking {
  readonly model: Model;
  readonly plan: Plan;
  readonly probe: Probe;
  readonly tiers: Uint8Array;
  private readonly retriever: Retriever;
  private head: Ranked[] | undefined;
  /** What partial matches are multiplied by, to stand below every full match. */
  private partialFactor = 1;

  constructor(model: Model, plan: Plan, tiers: Uint8Array) {
    this.model = model;
    this.plan = plan;
    this.probe = probeOf(plan);
    this.tiers = tiers;
    this.retriever = new Retriever(model, plan.terms, tiers);
  }

  /** The first `count` pages, or more. A longer list starts with a shorter one. */
  async top(count: number): Promise<Ranked[]> {
    const wanted = Math.max(count, RERANKED);
    const full = this.retriever.best(Tier.full, wanted);
    const partial =
      full.length < wanted && this.tiers.includes(Tier.partial)
        ? this.retriever.best(Tier.partial, wanted - full.length)
        : [];
    const { collection } = this.model;
    const candidates = [...(await breakTies(collection, full)), ...(await breakTies(collection, partial))];
    this.head ??= await this.rerank(candidates.slice(0, RERANKED));
    return [...this.head, ...candidates.slice(RERANKED, wanted).map((scored) => this.demoted(scored))];
  }

  /** Every matching page, best first; ties past the head are in no order. */
  async all(): Promise<Ranked[]> {
    const head = await this.top(0);
    const seen = new Set(head.map(({ page }) => page));
    return head.concat(
      this.retriever
        .all()
        .filter(({ page }) => !seen.has(page))
        .map((scored) => this.demoted(scored))
        .sort(byScore),
    );
  }

  /** The parts of a page's score, which add up to it. */
  explain({ page, score, bonuses = [] }: Ranked): Factor[] {
    const { model } = this;
    const factors: Factor[] = [];
    for (const term of this.plan.terms) {
      const at = indexIn(term.pages, page);
      if (at < 0) continue;
      const zones = Object.entries({ ...Zone, link: IN_LINK }).filter(([, zone]) => term.zones[at] & zone);
      factors.push({
        factor: "word",
        value: term.weight * model.saturate(term.frequencies[at]),
        detail: [term.text, ...zones.map(([name]) => name)],
      });
    }
    factors.push(...bonuses);
    const sum = (): number => factors.reduce((total, factor) => total + factor.value, 0);
    // With filters alone there is nothing for the citation index to multiply, and it is the whole score.
    if (factors.length === 0) return [{ factor: "citation", value: score }];
    factors.push({ factor: "citation", value: sum() * (model.citationFactor(page) - 1) });
    factors.push({ factor: "stuffing", value: sum() * (model.stuffingFactor(page) - 1) });

    if (this.tiers[page] === Tier.partial) factors.push({ factor: "partial", value: sum() * (this.partialFactor - 1) });
    return factors.filter((factor) => factor.value !== 0);
  }

  private demoted(ranked: Ranked): Ranked {
    return this.tiers[ranked.page] === Tier.partial ? { ...ranked, score: ranked.score * this.partialFactor } : ranked;
  }

  private async rerank(candidates: readonly Scored[]): Promise<Ranked[]> {
    const { model, probe, tiers } = this;
    if (probe.terms.length === 0) return [...candidates];
    const pages = candidates.map(({ page }) => page).sort((a, b) => a - b);
    const evidence = await readEvidence(model, probe, pages);
    const labels = bestLabels(probe, pages, model.weights);
    const sites = this.siteEvidence(candidates);
    const ranked = candidates.map(({ page, score }): Ranked => {
      const own = evidence[indexIn(pages, page)];
      const bonuses = this.bonuses(own, labels.get(page)?.value ?? 0, sites.get(model.collection.host[page]) ?? 0);
      return {
        page,
        evidence: own,
        bonuses,
        score: score + model.priors[page] * bonuses.reduce((sum, bonus) => sum + bonus.value, 0),
      };
    });
    const scores = (tier: number): number[] =>
      ranked.filter(({ page }) => tiers[page] === tier).map(({ score }) => score);
    this.partialFactor = Math.min(
      1,
      (0.99 * Math.min(...scores(Tier.full))) / Math.max(Number.MIN_VALUE, ...scores(Tier.partial)),
    );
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
export async function breakTies<T extends Scored>(collection: Collection, sorted: T[]): Promise<T[]> {
  const tied = sorted.filter(({ score }, n) => score === sorted[n - 1]?.score || score === sorted[n + 1]?.score);
  if (tied.length === 0) return sorted;
  const all = tied.length > MANY_TIES ? await collection.labels() : undefined;
  const labels = all
    ? tied.map(({ page }) => all[page])
    : await Promise.all(tied.map(({ page }) => collection.label(page)));
  const urls = new Map(tied.map(({ page }, n) => [page, labels[n].url]));
  return sorted.sort((a, b) => byScore(a, b) || compareText(urls.get(a.page) ?? "", urls.get(b.page) ?? ""));
}
