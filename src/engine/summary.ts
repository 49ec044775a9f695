import type { Notice } from "../catalog/site.ts";

export interface CrawlSummary {
  /** What the crawled sites now hold, by outcome. */
  indexed: number;
  duplicates: number;
  skipped: number;
  failed: number;
  /** URLs that still wait, after a pause or at a budget. */
  queued: number;
  /** What this call did. */
  added: number;
  changed: number;
  removed: number;
  /** The ids of the sites. */
  sites: string[];
  /** False if a crawl was paused, or a host stopped answering. */
  finished: boolean;
  notices: Notice[];
}

export function addSummaries(summaries: readonly CrawlSummary[]): CrawlSummary {
  const sum = (field: Exclude<keyof CrawlSummary, "sites" | "finished" | "notices">): number =>
    summaries.reduce((total, summary) => total + summary[field], 0);
  return {
    indexed: sum("indexed"),
    duplicates: sum("duplicates"),
    skipped: sum("skipped"),
    failed: sum("failed"),
    queued: sum("queued"),
    added: sum("added"),
    changed: sum("changed"),
    removed: sum("removed"),
    sites: summaries.flatMap(({ sites }) => sites),
    finished: summaries.every(({ finished }) => finished),
    notices: summaries.flatMap(({ notices }) => notices),
  };
}
