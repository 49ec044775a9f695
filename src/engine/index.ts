export type { Outcome, PageOutcome } from "../catalog/outcomes.ts";
export type { Notice, Rules } from "../catalog/site.ts";
export type { Survey } from "../crawl/survey.ts";
export { type ErrorCode, WormeryError } from "../errors.ts";
export type { InputFile, Problem } from "../ingest/input.ts";
export type { PackSummary } from "../pack/import.ts";
export type { TextDocument } from "../page/documents.ts";
export type { Block, Span } from "../page/page.ts";
export type {
  Facets,
  Factor,
  Group,
  GroupKey,
  Hit,
  Mark,
  SearchOptions,
  SearchResult,
  Snippet,
  StoredPage,
} from "../search/types.ts";
export type { CrawlOptions } from "./arguments.ts";
export type { CrawlProgress, WormeryEvent } from "./events.ts";
export type { OutsideSite, PageChange } from "./reports.ts";
export type { SiteInfo, Stats } from "./searcher.ts";
export type { CrawlSummary } from "./summary.ts";
export type { Wormery } from "./wormery.ts";
