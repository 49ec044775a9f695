import { type Asset, putAssets } from "../catalog/assets.ts";
import type { Library } from "../catalog/library.ts";
import { getOrMake } from "../codec/maps.ts";
import type { BuiltSegment } from "../segment/format.ts";
import { compareOriginality, identityOf } from "../url/identity.ts";
import type { WormHandle } from "./pool.ts";

/** A change to a ledger that must be committed together with the text that it speaks of. */
export interface Change {
  apply(): void;
  /** Called instead, if the worm that had the text died first. */
  retry(): void;
}

/** The first commits come soon, so that pages are searchable at once; later ones are fewer and larger. */
const FIRST_WAIT_MS = 150;
const LONGEST_WAIT_MS = 5000;
/** Characters of text that start a commit; at twice as many, fetching waits for it. */
const BATCH_TEXT = 12_000_000;

/** Gathers what the worms have kept into rounds. Each round flushes every worm and is one commit. */
export class Batches {
  private readonly library: Library;
  private readonly onFailure: (error: unknown) => void;
  private changes: { change: Change; worm?: WormHandle }[] = [];
  private assets = new Map<string, Asset[]>();
  /** For each text on its way to a commit, the URL that it will stand under. */
  private readonly claims = new Map<number, string>();
  private size = 0;
  private waitMs = FIRST_WAIT_MS;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private last: Promise<void> = Promise.resolve();
  private next: Promise<void> | undefined;

  constructor(library: Library, onFailure: (error: unknown) => void) {
    this.library = library;
    this.onFailure = onFailure;
  }

  /** The URL under which this text is indexed, or soon will be. */
  holderOf(checksum: number): string | undefined {
    const url = this.library.catalog.indexedUrl(checksum);
    return this.claims.get(checksum) ?? (url && identityOf(url));
  }

  /** The exact-duplicate verdict: the worm indexes its page only if no more original URL has the same text. */
  addPage(
    page: { worm: WormHandle; ticket: number; url: string; checksum: number; size: number },
    change: Change,
  ): void {
    const holder = this.holderOf(page.checksum);
    const keep = holder === undefined || compareOriginality(page.url, holder) < 0;
    page.worm.verdicts.push([page.ticket, keep]);
    if (keep) this.claims.set(page.checksum, page.url);
    const unclaim = (then: () => void) => (): void => {
      if (keep && this.claims.get(page.checksum) === page.url) this.claims.delete(page.checksum);
      then();
    };
    this.changes.push({
      change: { apply: unclaim(() => change.apply()), retry: unclaim(() => change.retry()) },
      worm: keep ? page.worm : undefined,
    });
    this.grow(keep ? page.size : 0);
  }

  addAsset(site: string, asset: Asset, apply: () => void): void {
    getOrMake(this.assets, site, () => []).push(asset);
    this.size += asset.bytes.length;
    this.addChange(apply);
  }

  /** `apply` runs inside the next commit. */
  addChange(apply: () => void): void {
    this.changes.push({ change: { apply, retry: apply } });
    this.grow();
  }

  /** Makes sure that a commit is coming. */
  grow(size = 0): void {
    this.size += size;
    if (this.size >= BATCH_TEXT) void this.flush().catch(() => {});
    else this.timer ??= setTimeout(() => void this.flush().catch(() => {}), this.waitMs);
  }

  /** A new crawl's first pages should be searchable at once too. */
  hurry(): void {
    this.waitMs = FIRST_WAIT_MS;
  }

  /** Resolves when commits are keeping up. */
  async room(): Promise<void> {
    if (this.size >= BATCH_TEXT * 2) await this.last;
  }

  /** Resolves once all that was added before is committed. */
  flush(): Promise<void> {
    if (this.next) return this.next;
    this.next = this.last.then(() => this.round());
    this.last = this.next.catch((error: unknown) => this.onFailure(error));
    return this.next;
  }

  private async round(): Promise<void> {
    const { changes, assets, library } = this;
    clearTimeout(this.timer);
    this.next = this.timer = undefined;
    this.changes = [];
    this.assets = new Map();
    this.size = 0;
    if (changes.length === 0 && !library.catalog.hasUnsaved) return;
    if (changes.length > 0) this.waitMs = Math.min(LONGEST_WAIT_MS, this.waitMs * 2);

    const segments: BuiltSegment[] = [];
    const lost = new Set<WormHandle | undefined>();
    const flushWorm = async (handle: WormHandle): Promise<void> => {
      const segment = await handle.flush().catch(() => void lost.add(handle));
      if (segment) segments.push(segment);
    };
    await Promise.all([...new Set(changes.flatMap(({ worm }) => worm ?? []))].map(flushWorm));
    await library.commit(segments, (transaction) => {
      for (const { change, worm } of changes) {
        if (lost.has(worm)) change.retry();
        else change.apply();
      }
      for (const [site, own] of assets) library.catalog.site(site)?.assets.push(putAssets(transaction, own));
    });
    library.mergeTiers().catch(this.onFailure);
  }
}
