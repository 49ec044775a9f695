import { Catalog } from "../catalog/catalog.ts";
import { Library, type LibraryHooks } from "../catalog/library.ts";
import { isSameCommit, loadManifest } from "../catalog/manifest.ts";
import { Bell } from "../crawl/clock.ts";
import { decoding } from "../errors.ts";
import { storedFiles } from "../storage/files.ts";
import type { BlockStore } from "../storage/store.ts";
import { retryingMissing } from "./retrying.ts";

/** Holds the store's lock for as long as any work is writing, and shares one open library among that work. */
export class Sessions {
  private readonly store: BlockStore;
  private readonly hooks: LibraryHooks;
  private readonly ended = new Bell();
  private opening: Promise<{ library: Library; unlock: () => Promise<void> }> | undefined;
  private closing = false;
  private users = 0;
  /** Kept between sessions, and good for as long as nobody else has committed. */
  private library: Library | undefined;
  private viewed: Catalog | undefined;
  /** The same once it is forgotten: it may well be wanted again before the memory is. */
  private lastViewed: WeakRef<Catalog> | undefined;

  constructor(store: BlockStore, hooks: LibraryHooks) {
    this.store = store;
    this.hooks = hooks;
  }

  get busy(): boolean {
    return this.opening !== undefined;
  }

  async write<T>(work: (library: Library) => Promise<T>): Promise<T> {
    // After a failed commit the library's memory is ahead of the store, so new work waits for a fresh one.
    while (this.closing || (this.opening && this.library?.writer.failure)) await this.ended.next();
    this.opening ??= this.open();
    const { opening } = this;
    this.users++;
    try {
      return await work((await opening).library);
    } finally {
      if (--this.users === 0) await this.close(opening);
    }
  }

  /** Runs work that needs the lock but cannot open the library, once no other work is writing. */
  async alone<T>(work: () => Promise<T>): Promise<T> {
    await this.idle();
    this.closing = true;
    this.forget();
    try {
      const unlock = await this.store.lock();
      return await work().finally(unlock);
    } finally {
      this.closing = false;
      this.ended.ring();
    }
  }

  /** Reads the catalog as it stands, without the lock. `read` must not change it. */
  report<T>(read: (catalog: Catalog) => T | Promise<T>): Promise<T> {
    return decoding("the catalog", async () => read(await this.view()));
  }

  private async view(): Promise<Catalog> {
    if (this.opening && this.library && !this.library.writer.failure) return this.library.catalog;
    return retryingMissing(async () => {
      const manifest = await loadManifest(this.store);
      this.viewed ??= this.lastViewed?.deref();
      if (!this.viewed || !isSameCommit(this.viewed.manifest, manifest)) {
        this.viewed = await Catalog.open(storedFiles(this.store), manifest);
      }
      return this.viewed;
    });
  }

  async idle(): Promise<void> {
    while (this.opening || this.closing) await this.ended.next();
  }

  /** Frees the memory that is kept between sessions. */
  forget(): void {
    this.lastViewed = this.viewed ? new WeakRef(this.viewed) : this.lastViewed;
    this.viewed = undefined;
    if (!this.opening) this.library = undefined;
  }

  private async open(): Promise<{ library: Library; unlock: () => Promise<void> }> {
    const kept = this.library;
    this.library = undefined;
    const unlock = await this.store.lock();
    try {
      const manifest = await loadManifest(this.store);
      const current = kept && !kept.writer.failure && isSameCommit(kept.writer.manifest, manifest);
      const library = current
        ? kept
        : await decoding("the catalog", () => Library.open(this.store, manifest, this.hooks));
      await library.upgrade();
      this.library = library;
      return { library, unlock };
    } catch (error) {
      await unlock();
      throw error;
    }
  }

  private async close(opening: NonNullable<Sessions["opening"]>): Promise<void> {
    this.closing = true;
    try {
      const session = await opening.catch(() => undefined);
      await session?.library.quiet();
      await session?.unlock();
    } finally {
      this.opening = undefined;
      this.closing = false;
      this.ended.ring();
    }
  }
}
