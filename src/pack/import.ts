import { Catalog } from "../catalog/catalog.ts";
import { checkIndex } from "../catalog/check.ts";
import type { LedgerEntry } from "../catalog/ledger.ts";
import type { Library } from "../catalog/library.ts";
import { filesOf, isIndexFile, loadManifest, type Manifest, pagesOf, sizeOfFiles } from "../catalog/manifest.ts";
import type { Site } from "../catalog/site.ts";
import { WormeryError } from "../errors.ts";
import type { SegmentRecord } from "../segment/format.ts";
import { storedFiles } from "../storage/files.ts";
import { type FileRef, readFile } from "../storage/sections.ts";
import type { BlockSource } from "../storage/store.ts";
import { hostOf } from "../url/address.ts";
import type { Transfer } from "./export.ts";

/** What a pack holds, for a user to see before importing it. */
export interface PackSummary {
  pages: number;
  bytes: number;
  sites: { name: string; url: string; pages: number; crawledAt: number }[];
}

export async function summarisePack(source: BlockSource): Promise<PackSummary> {
  const manifest = await loadManifest(source);
  return {
    pages: pagesOf(manifest),
    bytes: sizeOfFiles(filesOf(manifest)),
    sites: manifest.sites.map(({ name, rules, counts, crawledAt }) => ({
      name,
      url: rules.roots[0] ?? "",
      pages: counts.indexed,
      crawledAt,
    })),
  };
}

/**
 * Merges a pack into the library, all or nothing: it is checked, its files are staged as they are,
 * and one commit takes them in. Of two copies of a URL the one visited later wins.
 */
export async function importPack(library: Library, source: BlockSource, { onProgress }: Transfer): Promise<void> {
  const incoming = await loadManifest(source);
  const files = storedFiles(source);
  const [fault] = await checkIndex(files, incoming);
  if (fault) throw new WormeryError("corrupt", fault.message.replace("The index is", "The pack is"));
  const theirs = await Catalog.open(files, incoming);
  const { catalog, writer } = library;
  const news = (site: Site): LedgerEntry[] =>
    [...theirs.ledger(site.id).values()].filter((entry) => isNews(catalog, site, entry));
  const sites = incoming.sites.filter((site) => !catalog.site(site.id) || news(site).length > 0);
  if (sites.length === 0) return;

  const wasEmpty = writer.manifest.sites.length === 0;
  const total = sizeOfFiles(filesOf(incoming));
  let done = 0;
  await writer.withSnapshot(async ({ stage, release }) => {
    const copy = async <Ref extends FileRef>(ref: Ref): Promise<Ref> => {
      const staged = await stage({ bytes: await readFile(files, ref), isIndex: isIndexFile(incoming, ref.file) });
      done += ref.size;
      onProgress(done, total);
      return { ...ref, ...staged };
    };
    const copyAll = async <Ref extends FileRef>(refs: readonly Ref[]): Promise<Ref[]> => {
      const copies: Ref[] = [];
      for (const ref of refs) copies.push(await copy(ref));
      return copies;
    };
    const segments: SegmentRecord[] = [];
    for (const segment of incoming.segments)
      segments.push({
        ...segment,
        docs: await copy(segment.docs),
        index: await copy(segment.index),
        stores: await copyAll(segment.stores),
      });
    for (const site of sites) site.assets = await copyAll(site.assets);
    const derived = wasEmpty && !incoming.stale && incoming.derived ? await copy(incoming.derived) : null;

    await writer.transact(async (transaction) => {
      const isAlone = writer.manifest.sites.length === 0;
      for (const site of sites) {
        adoptSite(writer.manifest, site);
        for (const entry of news(site)) adoptEntry(catalog, site, entry);
      }
      for (const segment of segments) await catalog.offer(transaction, segment);
      await catalog.settle(transaction);
      // With nothing to merge it with, the pack's own derived layer is already the right one.
      if (derived && isAlone) Object.assign(writer.manifest, { derived, stale: false });
      release();
    });
  });
}

/** A pack adds and updates pages. It never takes one away. */
function isNews(catalog: Catalog, site: Site, entry: LedgerEntry): boolean {
  const roots = catalog.site(site.id)?.rules.roots;
  if (!roots) return true;
  // Lists and images are fetched wherever they lie, so a pack must not slip a foreign one into a site that refreshes by itself.
  const isUnscoped = entry.status === "list" || entry.status === "image";
  if (isUnscoped && !roots.some((root) => hostOf(root) === hostOf(entry.url))) return false;
  const ours = catalog.ledger(site.id).get(entry.key);
  if (!ours) return true;
  if (ours.checksum === 0) return entry.visitedAt > ours.visitedAt;
  return entry.checksum !== 0 && entry.visitedAt > ours.visitedAt;
}

function adoptEntry(catalog: Catalog, site: Site, theirs: LedgerEntry): void {
  // Another site here may hold the same URL, in a newer copy.
  const newer = catalog.holdings.ofKey(theirs.key).find(({ entry }) => entry.visitedAt >= theirs.visitedAt)?.entry;
  const { checksum, ...facts } = theirs.checksum !== 0 && newer ? newer : theirs;
  const entry = catalog.ledger(site.id).get(theirs.key) ?? { ...theirs, checksum: 0 };
  catalog.hold(site.id, Object.assign(entry, facts), checksum);
}

function adoptSite(manifest: Manifest, theirs: Site): void {
  const ours = manifest.sites.find(({ id }) => id === theirs.id);
  if (!ours) {
    // Whether a server may be crawled at full speed is for each user to say.
    const state = theirs.state === "crawling" ? "paused" : theirs.state;
    manifest.sites.push({ ...theirs, rules: { ...theirs.rules, pace: "polite" }, state, imported: true, journal: [] });
    return;
  }
  // The rules stay the user's own, so that a pack cannot steer a scheduled refresh.
  ours.assets.push(...theirs.assets);
  ours.icon ||= theirs.icon;
  ours.crawledAt = Math.max(ours.crawledAt, theirs.crawledAt);
}
