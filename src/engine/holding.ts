/** Which parts of the index a searcher keeps in memory. */
import type { Manifest } from "../catalog/manifest.ts";
import { DERIVED_SECTIONS } from "../derived/format.ts";
import { DOC_SECTIONS, INDEX_SECTIONS, type SectionName } from "../segment/format.ts";
import type { SectionedRef } from "../storage/sections.ts";

/** Enough for the dictionary, postings and positions of about 110 MB of text. */
const HELD_BYTES = 33 * 2 ** 20;
/** A file's sections lie in the order in which queries need them. It is held up to the end of one of these. */
const STAGES: readonly SectionName[] = ["labels", "dictionary", "postings", "outlines", "positions"];

export interface Holding {
  /** For each file, how many bytes from its start. */
  sizes: Map<number, number>;
  /** Queries read nothing else but stored pages. */
  isAll: boolean;
}

export function holdingOf({ segments, derived }: Manifest): Holding {
  const files: { record: SectionedRef; names: readonly string[] }[] = [
    ...segments.flatMap(({ docs, index }) => [
      { record: docs, names: DOC_SECTIONS },
      { record: index, names: INDEX_SECTIONS },
    ]),
    ...(derived ? [{ record: derived, names: DERIVED_SECTIONS }] : []),
  ];
  const sizes = new Map<number, number>();
  let total = 0;
  for (const stage of STAGES) {
    for (const { record, names } of files.filter((each) => each.names.includes(stage))) {
      const size = record.sections.slice(0, names.indexOf(stage) + 1).reduce((sum, each) => sum + each, 0);
      total += size - (sizes.get(record.file) ?? 0);
      if (total > HELD_BYTES) return { sizes, isAll: false };
      sizes.set(record.file, size);
    }
  }
  return { sizes, isAll: true };
}
