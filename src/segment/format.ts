/** A segment is one file of these sections, and one or more files of stored pages. None of them ever changes. */
import * as v from "valibot";
import { Count, FileRef } from "../storage/sections.ts";

export const SECTIONS = [
  "table",
  "dictionaryIndex",
  "dictionary",
  "postings",
  "labels",
  "outlines",
  "positions",
  "links",
  "prints",
] as const;
export type SectionName = (typeof SECTIONS)[number];

/** The sections that `Stats.indexBytes` counts. */
const INDEX_SECTIONS: readonly SectionName[] = ["dictionaryIndex", "dictionary", "postings", "outlines", "positions"];

/** A segment as the manifest lists it. */
export const SegmentRecord = v.object({
  file: Count,
  size: Count,
  sections: v.array(Count),
  stores: v.array(FileRef),
  pages: Count,
  /** The numbers of its pages that were since replaced or removed. */
  deleted: v.array(Count),
  analyzer: Count,
});
export type SegmentRecord = v.InferOutput<typeof SegmentRecord>;

/** A segment that is not stored yet. A merge keeps, by reference, the store files that lose no page. */
export interface BuiltSegment {
  bytes: Uint8Array;
  sections: number[];
  stores: (Uint8Array | FileRef)[];
  pages: number;
}

export function indexBytesOf(record: SegmentRecord): number {
  return INDEX_SECTIONS.reduce((sum, name) => sum + record.sections[SECTIONS.indexOf(name)], 0);
}

export function livePages(record: SegmentRecord): number {
  return record.pages - record.deleted.length;
}
