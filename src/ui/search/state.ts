/** Keeps the results in step with the route. One search runs at a time, and only the newest wish is served next. */
import { computed, signal } from "@preact/signals";
import type { Group, GroupKey, Hit, SearchOptions, SearchResult } from "../../engine/index.ts";
import { messageOf } from "../../errors.ts";
import { revision, wormery } from "../state/engine.ts";
import { collections } from "../state/preferences.ts";
import { navigate, type Route, route } from "../state/route.ts";

const PAGE_SIZE = 10;

export interface Answer {
  /** The request that it answers, as JSON. */
  key: string;
  query: string;
  result?: SearchResult;
  error?: string;
}

export const answer = signal<Answer | undefined>(undefined);
/** How many hits the user has asked to see, and for which search. */
const more = signal({ key: "", limit: PAGE_SIZE });

/** The ids of a collection's sites, or the one id given. */
function sitesIn(name: string): string[] {
  return collections.value.find((collection) => collection.name === name)?.sites ?? [name];
}

const request = computed((): { query: string; options: SearchOptions } | undefined => {
  const { q, read, view, host, lang, type, sort, group, tab, exact, in: within } = route.value;
  if (!q?.trim() || read || view) return undefined;
  const options: SearchOptions = {
    typing: !exact,
    correct: exact ? "none" : "all",
    facets: true,
    explain: true,
    sites: within ? sitesIn(within) : undefined,
    within: host ? [host] : undefined,
    language: lang,
    type,
    sort: sort === "date" ? "date" : undefined,
    group: group?.split(",") as GroupKey[] | undefined,
    images: tab === "images",
  };
  return { query: q, options };
});
const requestKey = computed(() => JSON.stringify(request.value) ?? "");

export function showMore(): void {
  const key = requestKey.peek();
  more.value = { key, limit: (more.peek().key === key ? more.peek().limit : PAGE_SIZE) + PAGE_SIZE * 2 };
}

let running = false;
let stale = false;
let opensFirst = false;

async function run(): Promise<void> {
  stale = true;
  if (running) return;
  running = true;
  for (let asked = request.peek(); stale && asked; asked = request.peek()) {
    stale = false;
    const key = requestKey.peek();
    const limit = more.peek().key === key ? more.peek().limit : PAGE_SIZE;
    const outcome = await wormery.search(asked.query, { ...asked.options, limit }).then(
      (result) => ({ result }),
      (error: unknown) => ({ error: messageOf(error) }),
    );
    if (key !== requestKey.peek()) continue;
    answer.value = { key, query: asked.query, ...outcome };
    if (opensFirst) openFirstHit();
  }
  running = opensFirst = false;
}

computed(() => [requestKey.value, more.value, revision.value]).subscribe(() => {
  if (!route.peek().q?.trim()) answer.value = undefined;
  void run();
});

/** The words to mark in the reader: those that the hits were really found by. */
export function routeOfHit(url: string, section?: string): Route {
  const shown = answer.peek();
  const q = (shown?.result?.corrected && shown.result.suggestion) || shown?.query;
  return { q, read: url, hash: section && encodeURIComponent(section) };
}

function firstOf(groups: readonly Group[]): Hit | undefined {
  return groups[0] && (groups[0].hits[0] ?? firstOf(groups[0].groups));
}

/** If the results on screen are still those of an earlier keystroke, waits for the right ones. */
export function openFirstHit(): void {
  const shown = answer.peek();
  opensFirst = shown?.key !== requestKey.peek();
  const hit =
    !opensFirst && shown?.result && (shown.result.groups ? firstOf(shown.result.groups) : shown.result.hits[0]);
  if (hit) navigate(routeOfHit(hit.url, hit.section?.id));
}
