import { identityOf } from "../url/identity.ts";
import type { Catalog } from "./catalog.ts";
import { isSkipped, type LedgerEntry } from "./ledger.ts";

export type Outcome =
  "indexed" | "duplicate" | "redirect" | "list" | "image" | "skipped" | "failed" | "outside" | "queued";

/** What became of a URL, and why. */
export interface PageOutcome {
  url: string;
  outcome: Outcome;
  reason: string;
}

export function outcomeOf(catalog: Catalog, entry: LedgerEntry): PageOutcome {
  const { url, checksum, status, reason } = entry;
  if (checksum !== 0) {
    const kept = status === "held" ? "" : `${reason} The earlier text is kept.`;
    if (catalog.indexedUnder(checksum) === entry.key)
      return { url: identityOf(url), outcome: "indexed", reason: kept || "Fetched and indexed." };
    return {
      url: identityOf(url),
      outcome: "duplicate",
      reason: `An exact copy of ${catalog.indexedUrl(checksum)}. ${kept}`.trim(),
    };
  }
  if (entry.queued || status === "new" || status === "held")
    return { url, outcome: "queued", reason: reason || "Waiting for its turn." };
  if (isSkipped(status)) return { url, outcome: "skipped", reason };
  return { url, outcome: status === "gone" ? "failed" : status, reason };
}
