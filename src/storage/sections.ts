import * as v from "valibot";
import { type Awaitable, after } from "../codec/awaitable.ts";
import { BIT_PADDING, BitReader } from "../codec/bits.ts";
import { concatBytes } from "../codec/bytes.ts";
import { corrupt } from "../errors.ts";
import { type Files, memoryFiles } from "./files.ts";

export const Count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));

export const FileRef = v.object({ file: Count, size: Count });
export type FileRef = v.InferOutput<typeof FileRef>;

/** A file made of named sections, laid end to end. Their sizes stand in the manifest. */
export const SectionedRef = v.object({ ...FileRef.entries, sections: v.array(Count) });
export type SectionedRef = v.InferOutput<typeof SectionedRef>;

/** The same before it is stored. */
export interface Sectioned {
  bytes: Uint8Array;
  sections: number[];
}

export function readFile(files: Files, { file, size }: FileRef): Promise<Uint8Array> {
  return files.read(file, 0, size);
}

/** Reads each of these files whole when it is first touched, and keeps only the last. */
export function wholeFiles(files: Files, refs: readonly FileRef[]): Files {
  let last: { file: number; whole: Promise<Files> } | undefined;
  return {
    async read(file, offset, length) {
      const load = async (): Promise<Files> =>
        memoryFiles(new Map([[file, await files.read(file, 0, refs.find((ref) => ref.file === file)?.size ?? 0)]]));
      if (last?.file !== file) last = { file, whole: load() };
      return (await last.whole).read(file, offset, length);
    },
  };
}

export function joinSections<Name extends string>(
  names: readonly Name[],
  sections: Record<Name, Uint8Array>,
): Sectioned {
  const parts = names.map((name) => sections[name]);
  return { bytes: concatBytes(parts), sections: parts.map((part) => part.length) };
}

export class Section {
  readonly size: number;
  private readonly files: Files;
  private readonly file: number;
  private readonly start: number;

  constructor(files: Files, file: number, start: number, size: number) {
    this.files = files;
    this.file = file;
    this.start = start;
    this.size = size;
  }

  read(from = 0, to = this.size): Awaitable<Uint8Array> {
    const held = this.heldUpTo(from, to);
    if (held) return new Uint8Array(held.buffer, held.byteOffset + this.start + from, to - from);
    return this.files.read(this.file, this.start + from, to - from);
  }

  /** A reader that stands at bit `from`, and can read up to bit `to` at least. */
  bits(from: number, to: number): Awaitable<BitReader> {
    const first = Math.floor(from / 8);
    const end = Math.ceil(to / 8) + BIT_PADDING;
    const held = this.heldUpTo(first, end);
    if (held) return new BitReader(held, this.start * 8 + from);
    return after(this.read(first, end), (bytes) => new BitReader(bytes, from & 7));
  }

  /** The file's beginning, if it is in memory as far as this range goes. */
  private heldUpTo(from: number, to: number): DataView | undefined {
    if (!(from >= 0 && from <= to && to <= this.size))
      throw corrupt(`an offset in file ${this.file} leaves its section`);
    const held = this.files.held?.get(this.file);
    return held && this.start + to <= held.byteLength ? held : undefined;
  }
}

export function splitSections<Name extends string>(
  names: readonly Name[],
  files: Files,
  { file, size, sections }: SectionedRef,
): Record<Name, Section> {
  if (sections.length !== names.length || sections.reduce((sum, each) => sum + each, 0) !== size)
    throw corrupt(`the sections of file ${file} do not fill it`);
  let start = 0;
  const entries = names.map((name, i) => {
    start += sections[i];
    return [name, new Section(files, file, start - sections[i], sections[i])];
  });
  return Object.fromEntries(entries) as Record<Name, Section>;
}
