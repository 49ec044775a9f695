import type { Model } from "../search/terms.ts";
import type { CachedFiles } from "../storage/files.ts";

/** Small enough that a query which arrives meanwhile hardly waits. */
const STEP = 512 * 1024;
/** Left free for the stored pages that snippets read. */
const RESERVE = 2 ** 20;

/** Fills the cache with what queries read, most often needed first, for as long as `isWanted`. */
export async function warm(
  { collection }: Model,
  files: CachedFiles,
  pause: () => Promise<void>,
  isWanted: () => boolean,
): Promise<void> {
  const segments = collection.shards
    .filter(({ reader }) => reader.files === files)
    .map(({ reader }) => reader.sections);
  const links = collection.linkShards
    .filter(({ reader }) => reader.files === files)
    .map(({ reader }) => reader.sections);
  const sections = [
    ...[...segments, ...links].flatMap(({ dictionary, postings }) => [dictionary, postings]),
    ...segments.flatMap(({ labels, outlines }) => [labels, outlines]),
    ...segments.map(({ positions }) => positions),
  ];
  for (const section of sections) {
    for (let from = 0; from < section.size; from += STEP) {
      await pause();
      if (!isWanted() || files.room < RESERVE + STEP) return;
      await section.read(from, Math.min(section.size, from + STEP));
    }
  }
}
