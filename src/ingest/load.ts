/** Indexes documents that need no fetching: the worms build segments side by side, and they commit in order. */
import { makeEntry } from "../catalog/ledger.ts";
import type { Library } from "../catalog/library.ts";
import type { Site } from "../catalog/site.ts";
import type { WormPool } from "../crawl/pool.ts";
import type { Built } from "../crawl/worm.ts";
import { type Document, sizeOf } from "../page/documents.ts";
import { targetOf } from "../page/resolver.ts";
import { keyOf } from "../url/identity.ts";
import type { Item, Problem, Redirect } from "./input.ts";

/** Characters of text for one segment. */
const BATCH_TEXT = 9_000_000;
/** A PDF takes far longer than its size says, and a worm that is silent for long is taken to have hung. */
const BATCH_PDFS = 3;

export interface Loaded {
  /** Documents that were read. */
  pages: number;
  problems: Problem[];
}

interface Batch {
  documents: Document[];
  redirects: Redirect[];
  size: number;
}

export interface LoadOptions {
  library: Library;
  pool: WormPool;
  /** The site to put the pages in; it is added with the first of them if the library lacks it. */
  site: Site;
  now: () => number;
  onProgress: (pages: number) => void;
  signal?: AbortSignal;
}

export async function loadItems(items: AsyncIterable<Item> | Iterable<Item>, options: LoadOptions): Promise<Loaded> {
  const { library, pool, onProgress, signal } = options;
  const loaded: Loaded = { pages: 0, problems: [] };
  const building = new Set<Promise<unknown>>();
  const commits: Promise<void>[] = [];
  const submit = async (batch: Batch): Promise<void> => {
    // Each worm has its next batch waiting, and none runs far ahead of the commits.
    while (building.size > pool.size) await Promise.race(building);
    await commits.at(-2 * pool.size - 1);
    const built = pool.pick().call((worm) => worm.build(batch.documents));
    const settled = built.catch(() => {}).finally(() => building.delete(settled));
    building.add(settled);
    const commit = Promise.all([built, commits.at(-1)]).then(async ([{ segment, results }]) => {
      for (const [n, result] of results.entries()) {
        const document = batch.documents[n];
        if ("error" in result)
          loaded.problems.push({ name: "name" in document ? document.name : document.url, reason: result.error });
        else loaded.pages++;
      }
      if (segment) await library.commit([segment], () => record(options, results, batch.redirects));
      batch.documents = [];
      onProgress(loaded.pages);
    });
    commit.catch(() => {});
    commits.push(commit);
  };

  let batch: Batch = { documents: [], redirects: [], size: 0 };
  for await (const item of items) {
    if (signal?.aborted) break;
    if ("reason" in item) loaded.problems.push(item);
    else if ("location" in item) batch.redirects.push(item);
    else {
      // The first batches are smaller, so that every worm is at work soon.
      if (batch.size >= (commits.length < pool.size ? BATCH_TEXT / 4 : BATCH_TEXT)) {
        await submit(batch);
        batch = { documents: [], redirects: [], size: 0 };
      }
      batch.documents.push(item);
      batch.size += "type" in item && item.type === "pdf" ? BATCH_TEXT / BATCH_PDFS : sizeOf(item);
    }
  }
  if (batch.documents.length > 0) await submit(batch);
  await commits.at(-1);
  return loaded;
}

function record(
  { library: { catalog }, site, now }: LoadOptions,
  results: readonly Built[],
  redirects: readonly Redirect[],
): void {
  if (!catalog.site(site.id)) catalog.manifest.sites.push(site);
  const ledger = catalog.ledger(site.id);
  const at = now();
  Object.assign(catalog.site(site.id) ?? site, { crawledAt: at });
  for (const result of results) {
    if ("error" in result) continue;
    const { url, key, checksum, title } = result;
    const entry = ledger.get(key) ?? makeEntry(url, key);
    if (entry.checksum !== 0 && entry.checksum !== checksum) entry.changedAt = at;
    Object.assign(entry, {
      status: "held",
      reason: "",
      target: 0,
      title,
      visitedAt: Math.max(at, entry.visitedAt + 1),
      addedAt: entry.addedAt || at,
    });
    catalog.hold(site.id, entry, checksum);
  }
  for (const { url, location } of redirects) {
    const target = targetOf(location, url);
    const key = keyOf(url);
    if (target && !ledger.has(key))
      catalog.note(site.id, {
        ...makeEntry(url, key),
        status: "redirect",
        reason: `It redirects to ${target.url}.`,
        target: target.key,
      });
  }
}
