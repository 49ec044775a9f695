/**
 * A segment is a file that describes its pages, one or more files of stored pages, and an index file, which can be
 * rebuilt from those. None of them ever changes. Sections lie in the order in which queries need them.
 */
import * as v from "valibot";
import { Count, FileRef, type Sectioned, SectionedRef } from "../storage/sections.ts";

export const DOC_SECTIONS = ["table", "labels", "links", "prints"] as const;
export const INDEX_SECTIONS = ["dictionaryIndex", "dictionary", "postings", "outlines", "positions"] as const;
export type SectionName = (typeof DOC_SECTIONS | typeof INDEX_SECTIONS)[number];

/** A segment as the manifest lists it. The number of its `docs` file is its name. */
export const SegmentRecord = v.object({
  docs: SectionedRef,
  index: SectionedRef,
  stores: v.array(FileRef),
  pages: Count,
  /** The numbers of its pages that were since replaced or removed. */
  deleted: v.array(Count),
  analyzer: Count,
});
export type SegmentRecord = v.InferOutput<typeof SegmentRecord>;

/** A segment that is not stored yet. A merge keeps, by reference, the store files that lose no page. */
export interface BuiltSegment {
  docs: Sectioned;
  index: Sectioned;
  stores: (Uint8Array | FileRef)[];
  pages: number;
}

export function nameOf(record: SegmentRecord): number {
  return record.docs.file;
}

export function filesOfSegment({ docs, index, stores }: SegmentRecord): FileRef[] {
  return [docs, index, ...stores];
}

export function livePages(record: SegmentRecord): number {
  return record.pages - record.deleted.length;
}
