import { getOrMake } from "../codec/maps.ts";
import { compareOriginality, identityOf } from "../url/identity.ts";
import type { LedgerEntry } from "./ledger.ts";

/** A ledger entry that holds text, and the site whose ledger it is in. */
export interface Holding {
  site: string;
  entry: LedgerEntry;
}

/** Which URLs hold which text. Sites may overlap, so one URL can be held by several. */
export class Holdings {
  private readonly byKey = new Map<number, Holding[]>();
  private readonly byChecksum = new Map<number, number[]>();

  ofKey(key: number): readonly Holding[] {
    return this.byKey.get(key) ?? [];
  }

  ofChecksum(checksum: number): Holding[] {
    return (this.byChecksum.get(checksum) ?? []).flatMap((key) => this.ofKey(key));
  }

  /** Of the URLs that hold this text, the one under which it is indexed. */
  original(checksum: number): LedgerEntry | undefined {
    const keys = this.byChecksum.get(checksum) ?? [];
    if (keys.length < 2) return this.ofKey(keys[0])[0]?.entry;
    const named = keys.map((key) => ({ key, url: identityOf(this.ofKey(key)[0].entry.url) }));
    return this.ofKey(named.reduce((best, next) => (compareOriginality(next.url, best.url) < 0 ? next : best)).key)[0]
      .entry;
  }

  add(holding: Holding): void {
    const { key, checksum } = holding.entry;
    if (getOrMake(this.byKey, key, () => []).push(holding) === 1)
      getOrMake(this.byChecksum, checksum, () => []).push(key);
  }

  remove(entry: LedgerEntry): void {
    const others = this.ofKey(entry.key).filter((holding) => holding.entry !== entry);
    if (others.length > 0) {
      this.byKey.set(entry.key, others);
      return;
    }
    this.byKey.delete(entry.key);
    const keys = this.byChecksum.get(entry.checksum) ?? [];
    const at = keys.indexOf(entry.key);
    if (at >= 0) keys.splice(at, 1);
    if (keys.length === 0) this.byChecksum.delete(entry.checksum);
  }
}
