/** Explains a crawl's result to its user, from the ledger alone. */
import type { Ledger } from "../catalog/catalog.ts";
import type { LedgerEntry } from "../catalog/ledger.ts";
import type { Notice, Site } from "../catalog/site.ts";
import { groupBy } from "../codec/maps.ts";
import { LIMITS } from "../limits.ts";
import { hostOf } from "../url/address.ts";
import { keyOf } from "../url/identity.ts";

/** A crawl that gives this few pages is explained even if nothing went wrong. */
const POOR_RESULT = 3;

function counted(count: number, one: string, many: string): string {
  return count === 1 ? `1 ${one}` : `${count.toLocaleString("en")} ${many}`;
}

/** The entry that a seed's redirects end at. */
function landingOf(ledger: Ledger, seed: string): LedgerEntry | undefined {
  let entry = ledger.get(keyOf(seed));
  for (let hop = 0; entry?.target && hop < LIMITS.redirects; hop++) entry = ledger.get(entry.target);
  return entry;
}

export function noticesOf(site: Site, ledger: Ledger): Notice[] {
  const notices: Notice[] = [];
  const entries = [...ledger.values()];
  const held = entries.filter((entry) => entry.checksum !== 0).length;
  const seed = site.rules.seeds.length === 1 ? landingOf(ledger, site.rules.seeds[0]) : undefined;
  if (seed?.status === "outside") {
    notices.push({
      kind: "redirect",
      url: seed.url,
      message: `The address redirects to another site, ${seed.url}. Add that address to crawl it.`,
    });
  } else if (seed && seed.checksum === 0 && !seed.queued && (seed.status !== "list" || held === 0)) {
    const instead = held > 0 && seed.status === "gone" ? " The pages that its sitemap lists were crawled instead." : "";
    const reason = seed.status === "redirect" ? "It redirects in a loop." : seed.reason;
    if (held === 0 || instead)
      notices.push({ kind: "seed", url: seed.url, message: `${seed.url}: ${reason}${instead}` });
  }

  const report = (kind: Notice["kind"], found: LedgerEntry[], message: (pages: string) => string): void => {
    if (found.length > 0 && !(found.length === 1 && found[0] === seed && held === 0)) {
      notices.push({ kind, url: found[0].url, message: message(counted(found.length, "URL", "URLs")) });
    }
  };
  const settled = entries.filter((entry) => !entry.queued && entry.status !== "list" && entry.status !== "image");
  const because = (start: RegExp): LedgerEntry[] => settled.filter((entry) => start.test(entry.reason));
  const forbidden = because(/^robots\.txt/);
  const failed = settled.filter((entry) => entry.status === "failed" && !entry.reason.startsWith("Blocked"));
  report(
    "blocked",
    because(/^Blocked/),
    (urls) => `The site blocked ${urls} with a challenge or a login. Any earlier text is kept.`,
  );
  report(
    "script",
    because(/needs JavaScript/),
    (urls) => `${urls} showed no text without JavaScript, which Wormery does not run.`,
  );
  report(
    "robots",
    forbidden.length > held ? forbidden : [],
    (urls) => `robots.txt forbids ${urls}, which is most of the site.`,
  );
  report("failed", failed, (urls) => `${urls} could not be fetched. The first: ${failed[0].reason}`);
  report(
    "trap",
    settled.filter((entry) => entry.status === "trap"),
    (urls) => `${urls} led into endless calendars, filters or paths, and were left.`,
  );
  for (const [host, own] of groupBy(
    settled.filter((entry) => entry.status === "mirror"),
    (entry) => hostOf(entry.url),
  )) {
    report("mirror", own, (urls) => `${host}: ${own[0].reason} ${urls} were left.`);
  }

  const hosts = new Set(site.rules.roots.map(hostOf));
  const nearby = entries.filter((entry) => entry.status === "outside" && hosts.has(hostOf(entry.url)));
  if (held <= POOR_RESULT && site.rules.maxDepth === undefined)
    report(
      "narrow",
      nearby,
      (urls) => `${urls} on this host lie outside the folder. Widen the scope to the host to take them in.`,
    );
  return notices;
}
