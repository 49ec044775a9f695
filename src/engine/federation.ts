import { loadManifest, type Manifest } from "../catalog/manifest.ts";
import { messageOf, WormeryError } from "../errors.ts";
import type { Source } from "../search/collection.ts";
import { CachedFiles } from "../storage/files.ts";
import type { BlockSource } from "../storage/store.ts";
import { ANALYZER_VERSION } from "../version.ts";

const CACHE_BYTES = 8 * 2 ** 20;
/** A source that has failed is left out for this long, and then tried again. */
const REST_MS = 15_000;

export function isOutdated({ segments }: Manifest): boolean {
  return segments.some(({ analyzer }) => analyzer !== ANALYZER_VERSION);
}

/** A pack that is searched where it lies. When it fails it steps aside, so that the other sources still answer. */
export class AttachedPack {
  readonly location: string;
  failure: { reason: string; at: number } | undefined;
  private readonly openPack: (location: string) => Promise<BlockSource>;
  private opened: { blocks: BlockSource; source: Source } | undefined;

  constructor(location: string, openPack: (location: string) => Promise<BlockSource>) {
    this.location = location;
    this.openPack = openPack;
  }

  get source(): Source | undefined {
    return this.failure ? undefined : this.opened?.source;
  }

  get isRested(): boolean {
    return this.failure !== undefined && Date.now() - this.failure.at > REST_MS;
  }

  async open(): Promise<void> {
    await this.close();
    const blocks = await this.watch(this.openPack(this.location));
    const manifest = await this.watch(loadManifest(blocks));
    const files = new CachedFiles(blocks, CACHE_BYTES);
    this.opened = { blocks, source: { manifest, files: { read: (...range) => this.watch(files.read(...range)) } } };
    if (isOutdated(manifest))
      await this.watch(
        Promise.reject(
          new WormeryError(
            "version",
            `${this.location} was indexed by another version of Wormery. Import it to search it.`,
          ),
        ),
      );
    this.failure = undefined;
  }

  async close(): Promise<void> {
    await this.opened?.blocks.close();
    this.opened = undefined;
  }

  private async watch<T>(work: Promise<T>): Promise<T> {
    try {
      return await work;
    } catch (error) {
      this.failure = { reason: messageOf(error), at: Date.now() };
      throw error;
    }
  }
}
