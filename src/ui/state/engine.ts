/** The app's one engine, and what it reports. */
import { computed, effect, signal } from "@preact/signals";
import type { CrawlProgress, SiteInfo, WormeryEvent } from "../../engine/index.ts";
import { messageOf } from "../../errors.ts";
import { type Network, openWormery } from "../../platform/browser/open.ts";
import { blockList, network } from "./preferences.ts";

export function metaContent(name: string): string {
  return document.querySelector<HTMLMetaElement>(`meta[name="${name}"]`)?.content ?? "";
}

export const hasOwnProxy = metaContent("wormery-proxy") === "own";

const effectiveNetwork = computed((): Network => {
  const chosen = network.value;
  return hasOwnProxy && !chosen.server && !chosen.corsProxy ? { ...chosen, server: location.origin } : chosen;
});

/** Whether pages come through a Wormery proxy, with all the robot's guarantees. */
export const hasProxy = computed(() => Boolean(effectiveNetwork.value.server));

export const wormery = openWormery({ ...effectiveNetwork.peek(), blockList: blockList.peek() });
effect(() => void wormery.setNetwork(effectiveNetwork.value));
effect(() => void wormery.setBlockList(blockList.value));

/** Undefined until they have been read. */
export const sites = signal<SiteInfo[] | undefined>(undefined);
/** Goes up whenever search results may have changed. */
export const revision = signal(0);
export const crawls = signal<CrawlProgress[]>([]);
export const isCrawling = computed(() => crawls.value.length > 0);
export const worms = signal<Extract<WormeryEvent, { type: "progress" }>["worms"]>([]);
export const transfer = signal<Extract<WormeryEvent, { type: "transfer" }> | undefined>(undefined);
/** For each crawl, how many answers it had at each of the last seconds. */
export const samples = new Map<string, { at: number; visited: number }[]>();

export interface Message {
  text: string;
  isError: boolean;
}
export const message = signal<Message | undefined>(undefined);

export function tell(text: string): void {
  message.value = { text, isError: false };
}

/** Runs work that the user started, and shows its error if it fails. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => {
    message.value = { text: messageOf(error), isError: true };
  });
}

export async function reload(): Promise<void> {
  try {
    sites.value = await wormery.sites();
  } finally {
    sites.value ??= [];
    revision.value++;
  }
}

const CHART_SECONDS = 60;
/** A tab that was crawling and has closed sends no last report. */
const SILENCE_MS = 5000;
let silence: ReturnType<typeof setTimeout> | undefined;

function showProgress(event: Extract<WormeryEvent, { type: "progress" }>): void {
  const at = Date.now();
  for (const site of samples.keys()) if (!event.crawls.some((crawl) => crawl.site === site)) samples.delete(site);
  for (const { site, visited } of event.crawls) {
    const own = samples.get(site) ?? [];
    if (at - (own.at(-1)?.at ?? 0) >= 950) samples.set(site, [...own.slice(-CHART_SECONDS), { at, visited }]);
  }
  crawls.value = event.crawls;
  worms.value = event.worms;
  clearTimeout(silence);
  if (event.crawls.length > 0)
    silence = setTimeout(() => showProgress({ type: "progress", crawls: [], worms: [] }), SILENCE_MS);
}

wormery.subscribe((event) => {
  if (event.type === "commit") attempt(reload());
  else if (event.type === "progress") showProgress(event);
  else if (event.type === "transfer") transfer.value &&= event;
  else message.value = { text: event.message, isError: true };
});
