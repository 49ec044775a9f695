import * as v from "valibot";
import { fromUtf8, toUtf8 } from "../codec/bytes.ts";

import { corrupt, decoding, WormeryError } from "../errors.ts";
import { filesOfSegment, livePages, SegmentRecord } from "../segment/format.ts";
import { Count, type FileRef, SectionedRef } from "../storage/sections.ts";
import type { BlockSource } from "../storage/store.ts";
import { FORMAT_VERSION } from "../version.ts";
import { Site } from "./site.ts";

/** The root of an index, stored as JSON. Replacing it is the one commit point. */
export const Manifest = v.object({
  format: Count,
  /** Tells this index from another that later takes its place, whose files have the same numbers. */
  id: v.string(),
  generation: Count,
  nextFile: Count,
  segments: v.array(SegmentRecord),
  derived: v.nullable(SectionedRef),
  /** Pages have changed since the derived layer was built. */
  stale: v.boolean(),
  sites: v.array(Site),
});
export type Manifest = v.InferOutput<typeof Manifest>;

export function emptyManifest(): Manifest {
  const id = Math.random().toString(36).slice(2);
  return {
    format: FORMAT_VERSION,
    id,
    generation: 0,
    nextFile: 1,
    segments: [],
    derived: null,
    stale: false,
    sites: [],
  };
}

/** Refuses what `loadManifest` would refuse, since nothing could then open or mend the index. */
export function encodeManifest(manifest: Manifest): Uint8Array {
  const json = JSON.stringify(manifest);
  const [issue] = v.safeParse(Manifest, JSON.parse(json), { abortEarly: true }).issues ?? [];
  if (issue)
    throw new WormeryError(
      "argument",
      `Nothing was stored, because of a bad ${v.getDotPath(issue)}: ${issue.message}.`,
    );
  return toUtf8(json);
}

export async function loadManifest(source: BlockSource): Promise<Manifest> {
  const bytes = await source.readManifest();
  if (!bytes) return emptyManifest();
  const json = await decoding("the manifest", (): unknown => JSON.parse(fromUtf8(bytes)));
  if (v.is(v.object({ format: v.number() }), json)) checkFormat(json.format);
  const parsed = v.safeParse(Manifest, json, { abortEarly: true });
  if (!parsed.success) throw corrupt(`the manifest has a bad ${v.getDotPath(parsed.issues[0]) ?? "shape"}`);
  return parsed.output;
}

export function checkFormat(format: number): void {
  if (format <= FORMAT_VERSION) return;
  throw new WormeryError(
    "version",
    `This index has format ${format}, and this Wormery reads up to ${FORMAT_VERSION}. Update Wormery to open it.`,
  );
}

export function filesOf({ segments, derived, sites }: Manifest): FileRef[] {
  return [
    ...segments.flatMap(filesOfSegment),
    ...(derived ? [derived] : []),
    ...sites.flatMap((site) => [...site.journal, ...site.assets]),
  ];
}

export function isIndexFile({ segments, derived }: Manifest, file: number): boolean {
  return derived?.file === file || segments.some((segment) => segment.index.file === file);
}

export function pagesOf({ segments }: Manifest): number {
  return segments.reduce((sum, segment) => sum + livePages(segment), 0);
}

export function sizeOfFiles(files: readonly FileRef[]): number {
  return files.reduce((sum, { size }) => sum + size, 0);
}

export function isSameCommit(a: Manifest, b: Manifest): boolean {
  return a.id === b.id && a.generation === b.generation;
}
