import { existsSync } from "node:fs";
import { fingerprint, loadHashes } from "../../codec/hash.ts";
import { defined } from "../../engine/arguments.ts";
import type { CrawlOptions, CrawlSummary } from "../../engine/index.ts";
import { addSummaries } from "../../engine/summary.ts";
import { WormeryError } from "../../errors.ts";
import { readSeeds } from "../../ingest/seeds.ts";
import { isRecipe, readRecipe } from "../../pack/recipe.ts";
import { replaceFile } from "../../platform/node/disk.ts";
import { allowanceOf } from "../../proxy/guard.ts";
import { hostOf, seedCandidates } from "../../url/address.ts";
import { type JsonOption, readTextFile, writing } from "../packs.ts";
import { loadSettings, type SettingsOptions } from "../settings.ts";
import { counted, plain, print, printJson, warn } from "../terminal.ts";

export interface CrawlFlags
  extends SettingsOptions,
    JsonOption,
    Omit<CrawlOptions, "seeds" | "languages" | "sitemaps"> {
  out: string;
  seeds?: string[];
  language?: string[];
  sitemaps: boolean;
  shard?: [index: number, count: number];
}

export async function crawl(urls: string[], flags: CrawlFlags): Promise<void> {
  const settings = await loadSettings(flags);
  // A mistyped allowance is reported now, not by each worm.
  settings.allowPrivate.forEach(allowanceOf);
  const orders = await ordersOf(urls, flags);
  const { result, interrupted } = await writing({ path: flags.out, ...settings }, async (wormery) => {
    await wormery.setBlockList(settings.block);
    // A shard with no host of its own still leaves a pack, for `merge` to take.
    if (orders.length === 0 && !existsSync(flags.out))
      await replaceFile(flags.out, (append) => wormery.exportTo(new WritableStream({ write: append })));
    const results = await Promise.allSettled(orders.map((order) => wormery.crawl(order)));
    const summaries = results.flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));
    return {
      summaries,
      errors: results.flatMap((each) => (each.status === "rejected" ? [each.reason as unknown] : [])),
    };
  });
  if (result.errors.length > 0) throw result.errors[0];
  const summary = addSummaries(result.summaries);
  for (const notice of summary.notices) warn(notice.message);
  if (flags.json) printJson(summary);
  else print(describe(summary, flags.out));
  if (interrupted || !summary.finished || (orders.length > 0 && summary.indexed + summary.duplicates === 0))
    process.exitCode = 1;
}

/** One order for all the plain seeds, and one for each site of a recipe. */
async function ordersOf(urls: readonly string[], { seeds: files = [], ...flags }: CrawlFlags): Promise<CrawlOptions[]> {
  // Most flags are named as the rules that they set, and `crawl` passes over the others.
  const rules = defined({
    ...flags,
    refresh: flags.refresh ?? "due",
    languages: flags.language,
    order: flags.order ?? (flags.topic ? "focused" : undefined),
    sitemaps: flags.sitemaps ? undefined : false,
  });
  const texts = await Promise.all(files.map(readTextFile));
  const orders: CrawlOptions[] = [
    { ...rules, seeds: [...urls, ...texts.filter((text) => !isRecipe(text)).flatMap(readSeeds)] },
    ...texts
      .filter(isRecipe)
      .flatMap(readRecipe)
      .map((site) => ({ ...site.rules, ...rules })),
  ];
  if (orders.every(({ seeds }) => seeds.length === 0))
    throw new WormeryError("argument", "Give at least one URL, or a file of them with --seeds.");
  await loadHashes();
  const [index, count] = flags.shard ?? [1, 1];
  const isOurs = (seed: string): boolean => fingerprint(hostOf(seedCandidates(seed)[0])) % count === index - 1;
  return orders.map((each) => ({ ...each, seeds: each.seeds.filter(isOurs) })).filter(({ seeds }) => seeds.length > 0);
}

function describe(
  { indexed, duplicates, skipped, failed, queued, added, changed, removed }: CrawlSummary,
  pack: string,
): string {
  const waiting = queued > 0 ? `, ${queued} still waiting` : "";
  const news =
    added === indexed + duplicates && changed + removed === 0
      ? ""
      : ` This run: ${added} new, ${changed} changed, ${removed} removed.`;
  return plain(
    `${counted(indexed, "page")} in ${pack} (${counted(duplicates, "duplicate")}, ${skipped} skipped, ${failed} failed${waiting}).${news}`,
  );
}
