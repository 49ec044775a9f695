import type { Block } from "../page/page.ts";
import type { Weights } from "./weights.ts";

export type GroupKey = "site" | "folder" | "language";

export interface SearchOptions {
  /** Hits to return; 10 unless given. */
  limit?: number;
  offset?: number;
  /** False leaves out snippets and sections, and reads no stored page. */
  snippets?: boolean;
  /** The query is still being typed, so its last word also stands for the words that it begins. */
  typing?: boolean;
  /**
   * What to do when nothing matches: "layout" (the default) searches for what the keys would have typed
   * in the other keyboard layout, "all" also for the spelling suggestion, and "none" for neither.
   */
  correct?: "none" | "layout" | "all";
  /** Only pages under one of these hosts or URL prefixes. */
  within?: string[];
  /** Only pages of the sites with these ids. */
  sites?: string[];
  language?: string;
  type?: string;
  sort?: "relevance" | "date";
  /** Also return `groups`, nested in this order. */
  group?: GroupKey[];
  /** Also return `facets`. */
  facets?: boolean;
  /** False lists near-duplicates as hits of their own. */
  fold?: boolean;
  /** Search images by their alt text, caption and file name; each hit then has `images`. */
  images?: boolean;
  /** Give each hit its `explanation`. */
  explain?: boolean;
  /** Other ranking weights, for measuring what each earns. */
  weights?: Partial<Weights>;
}

export interface Snippet {
  text: string;
  /** UTF-16 offsets into `text`. */
  marks: Mark[];
}
export type Mark = [from: number, to: number];

export interface Hit {
  /** Without a fragment. */
  url: string;
  title: string;
  score: number;
  language: string;
  type: string;
  /** YYYY-MM-DD, if the page or its server gave one. */
  date?: string;
  section?: { id: string; heading: string };
  snippet?: Snippet;
  /** For a partial match, the words of the query that the page lacks. */
  missing?: string[];
  /** Near-duplicates that also match, folded under this hit. */
  versions?: { url: string; title: string }[];
  images?: { url: string; text: string }[];
  /** The parts of the score, which add up to it. */
  explanation?: Factor[];
}

export interface Factor {
  factor: "word" | "proximity" | "sentence" | "name" | "anchor" | "site" | "citation" | "stuffing" | "partial";
  value: number;
  /** For a word: the word, then the zones that it was found in. */
  detail?: string[];
}

export interface Group {
  key: GroupKey;
  value: string;
  count: number;
  score: number;
  /** The best hits of an innermost group. */
  hits: Hit[];
  groups: Group[];
}

export type Facets = Record<"site" | "language" | "type", { value: string; count: number }[]>;

export interface SearchResult {
  hits: Hit[];
  total: number;
  /** A likelier spelling of the query. */
  suggestion?: string;
  /** Nothing matched the query, and the hits are those of `suggestion`. */
  corrected?: true;
  /** No page has the last word, and the hits have words that start with it. */
  completed?: true;
  groups?: Group[];
  facets?: Facets;
  /** Sources that did not answer. */
  unavailable?: { source: string; reason: string }[];
}

/** A stored page, for reading. */
export interface StoredPage {
  url: string;
  title: string;
  language: string;
  type: string;
  /** Milliseconds since 1970. */
  fetchedAt: number;
  /** The visible blocks. Each `href` is absolute, or empty if it leads nowhere safe. */
  blocks: Block[];
  /** For each block, where it has the words of the query. */
  marks: Mark[][];
  /** The block that matches the query best, or -1. */
  best: number;
  /** Those of the page's links, without fragments, that lead to stored pages. */
  stored: string[];
}
