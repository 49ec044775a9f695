/** What the app does unasked while it is open: carry on cut-off crawls, refresh what is due, and gather the news. */
import { computed, effect, signal } from "@preact/signals";
import { isDue } from "../../catalog/due.ts";
import { attempt, isCrawling, metaContent, reload, sites, wormery } from "./engine.ts";
import { attachedPacks, keptPacks, lastLook, notifies, savedSearches, unseenChanges } from "./preferences.ts";
import { t } from "./text.ts";

const RECOVER_MS = 1500;
const SCHEDULE_MS = 15_000;
/** How deep in a saved search's hits new matches are looked for. */
const SAVED_HITS = 1000;
const MATCHES_KEPT = 100;

/** The pack that `wormery publish` put beside the app. */
const publishedPack = metaContent("wormery-pack") && new URL(metaContent("wormery-pack"), location.href).href;

export const newsCount = computed(
  () => unseenChanges.value + savedSearches.value.reduce((sum, { matches }) => sum + matches.length, 0),
);

export function startBackground(): void {
  const packs = [
    ...attachedPacks.peek(),
    ...(publishedPack && !keptPacks.peek().includes(publishedPack) ? [publishedPack] : []),
  ];
  // A pack that does not answer is named with each search.
  for (const pack of packs)
    attempt(
      wormery
        .attach(pack)
        .catch(() => {})
        .then(reload),
    );
  if (packs.length === 0 || attachedPacks.peek().length > 0) attempt(reload());
  lastLook.value ||= Date.now();

  const isCutOff = computed(() => sites.value?.some((site) => site.state === "crawling" && !site.source) ?? false);
  effect(() => {
    if (!isCutOff.value) return undefined;
    // Whatever stops the crawl is shown as its notice.
    const timer = setTimeout(() => void wormery.recover().catch(() => {}), RECOVER_MS);
    return () => clearTimeout(timer);
  });

  let refreshing = false;
  setInterval(() => {
    if (
      refreshing ||
      !navigator.onLine ||
      isCrawling.peek() ||
      !sites.peek()?.some((site) => !site.source && isDue(site, Date.now()))
    )
      return;
    refreshing = true;
    void wormery
      .refresh({ mode: "due" })
      .catch(() => {})
      .finally(() => {
        refreshing = false;
      });
  }, SCHEDULE_MS);

  // The index's newest crawl time moves once for each run that ends, in any tab.
  const crawledAt = computed(() =>
    Math.max(
      0,
      ...(sites.value ?? [])
        .filter((site) => site.kind === "crawled" && site.crawledAt > site.completedAt)
        .map((site) => site.crawledAt),
    ),
  );
  const gatheredAt = signal(Date.now());
  effect(() => {
    if (crawledAt.value <= gatheredAt.peek()) return;
    gatheredAt.value = crawledAt.value;
    attempt(gatherNews());
  });
  effect(() => void navigator.setAppBadge?.(newsCount.value).catch(() => {}));
}

async function gatherNews(): Promise<void> {
  const now = Date.now();
  const changes = await wormery.changes(
    Math.min(lastLook.peek(), ...savedSearches.peek().map(({ checkedAt }) => checkedAt)),
  );
  unseenChanges.value = changes.filter(({ at }) => at > lastLook.peek()).length;
  for (const { query, checkedAt } of savedSearches.peek()) {
    const changed = new Set(changes.filter(({ at }) => at > checkedAt).map(({ url }) => url));
    if (changed.size === 0) continue;
    const { hits } = await wormery.search(query, { limit: SAVED_HITS, snippets: false, fold: false, correct: "none" });
    const found = hits
      .filter(({ url, missing }) => changed.has(url) && !missing)
      .map(({ url, title }) => ({ url, title }));
    savedSearches.value = savedSearches.peek().map((saved) => {
      const earlier = saved.matches.filter(({ url }) => !changed.has(url));
      return saved.query === query
        ? { query, checkedAt: now, matches: [...found, ...earlier].slice(0, MATCHES_KEPT) }
        : saved;
    });
    if (found.length > 0 && notifies.peek() && Notification.permission === "granted") {
      const registration = await navigator.serviceWorker.getRegistration();
      await registration?.showNotification(t("newMatches", { n: found.length, query }), {
        tag: query,
        body: found[0].title,
        icon: "icon-192.png",
      });
    }
  }
}
