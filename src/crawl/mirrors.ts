import type { Catalog, Ledger } from "../catalog/catalog.ts";
import type { LedgerEntry } from "../catalog/ledger.ts";
import { getOrMake, groupBy } from "../codec/maps.ts";
import { MIRROR_SAMPLE, mirroredHosts } from "../duplicates/mirrors.ts";
import { hostOf } from "../url/address.ts";
import { compareOriginality } from "../url/identity.ts";

/** A host that is crawled beside its original is compared again, in case the original was behind. */
const LOOKS = [MIRROR_SAMPLE, MIRROR_SAMPLE * 2, MIRROR_SAMPLE * 4];

/** Watches a run's hosts for ones that repeat another. */
export class MirrorWatch {
  private readonly catalog: Catalog;
  private readonly ledger: Ledger;
  private readonly samples = new Map<string, { pages: LedgerEntry[]; looks: number }>();
  private readonly originals = new Map<string, string>();

  constructor(catalog: Catalog, ledger: Ledger) {
    this.catalog = catalog;
    this.ledger = ledger;
    for (const [host, sample] of this.knownMirrors()) this.compare(host, sample);
  }

  originalOf(host: string): string | undefined {
    return this.originals.get(host);
  }

  /** A page was fetched for the first time. */
  note(entry: LedgerEntry): void {
    const { pages } = getOrMake(this.samples, hostOf(entry.url), () => ({ pages: [], looks: 0 }));
    if (pages.length < LOOKS[LOOKS.length - 1]) pages.push(entry);
  }

  needsLook(host: string): boolean {
    const sample = this.samples.get(host);
    const hasRivals = this.catalog.manifest.sites.length > 1 || this.samples.size > 1;
    return sample !== undefined && sample.pages.length >= LOOKS[sample.looks] && hasRivals;
  }

  /** The sample must be committed first. */
  look(host: string): void {
    const sample = this.samples.get(host);
    if (!sample) return;
    sample.looks++;
    this.compare(host, sample.pages.filter((entry) => entry.checksum !== 0).slice(0, MIRROR_SAMPLE));
  }

  /** The URLs that were left on hosts whose refreshed sample no longer repeats another host. */
  diverged(): LedgerEntry[] {
    const hosts = new Set<string>();
    for (const [host, sample] of this.knownMirrors()) {
      if (this.hostsRepeatedBy(sample).length > 0) continue;
      hosts.add(host);
      this.originals.delete(host);
      this.samples.set(host, { pages: [], looks: LOOKS.length });
    }
    return [...this.ledger.values()].filter((entry) => entry.status === "mirror" && hosts.has(hostOf(entry.url)));
  }

  private knownMirrors(): [host: string, sample: LedgerEntry[]][] {
    const entries = [...this.ledger.values()];
    const hosts = new Set(entries.filter((entry) => entry.status === "mirror").map((entry) => hostOf(entry.url)));
    if (hosts.size === 0) return [];
    const held = groupBy(
      entries.filter((entry) => entry.checksum !== 0),
      (entry) => hostOf(entry.url),
    );
    return Array.from(hosts, (host) => [
      host,
      (held.get(host) ?? []).sort((a, b) => a.addedAt - b.addedAt).slice(0, MIRROR_SAMPLE),
    ]);
  }

  private hostsRepeatedBy(sample: readonly LedgerEntry[]): string[] {
    return mirroredHosts(sample, ({ checksum }) =>
      this.catalog.holdings.ofChecksum(checksum).map(({ entry }) => entry.url),
    );
  }

  /** Of two hosts that are both under way, only the one with the less original name gives way. */
  private compare(host: string, sample: readonly LedgerEntry[]): void {
    const twins = sample.flatMap(({ checksum }) => this.catalog.holdings.ofChecksum(checksum));
    const original = this.hostsRepeatedBy(sample).find((other) => {
      const { site } = twins.find(({ entry }) => hostOf(entry.url) === other) ?? twins[0];
      const isMirror = [...this.catalog.ledger(site).values()].some(
        (entry) => entry.status === "mirror" && hostOf(entry.url) === other,
      );
      return !isMirror && (compareOriginality(other, host) < 0 || this.catalog.site(site)?.state === "done");
    });
    if (original) this.originals.set(host, original);
  }
}
