import type { WormStatus } from "../crawl/pool.ts";

export interface CrawlProgress {
  site: string;
  name: string;
  /** Distinct pages that the site has now, committed or about to be. */
  pages: number;
  /** Of those, the ones that are committed and searchable. */
  committed: number;
  /** Answers in this run, and URLs that still wait. */
  visited: number;
  waiting: number;
  maxPages: number;
}

export type WormeryEvent =
  /** The index has changed. */
  | { type: "commit" }
  /** A few times a second while any crawl runs, and once more, empty, when none does. */
  | { type: "progress"; crawls: CrawlProgress[]; worms: WormStatus[] }
  /** Bytes of an export or import, or pages of files being indexed, whose `total` is not known and is 0. */
  | { type: "transfer"; kind: "export" | "import" | "index"; done: number; total: number }
  /** Work that nobody may be waiting for has failed, and could leave no notice. */
  | { type: "error"; message: string };
