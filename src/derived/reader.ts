import { type Awaitable, after } from "../codec/awaitable.ts";
import { once } from "../codec/maps.ts";
import { corrupt } from "../errors.ts";
import { readLabelList } from "../links/anchors.ts";
import { Dictionary, type Entry } from "../segment/dictionary.ts";
import type { Files } from "../storage/files.ts";
import { type Section, type SectionedRef, splitSections } from "../storage/sections.ts";
import { type Alias, DERIVED_SECTIONS, type DerivedTable, readAliases, readDerivedTable } from "./format.ts";

export class DerivedReader {
  readonly files: Files;
  readonly record: SectionedRef;
  readonly sections: Record<(typeof DERIVED_SECTIONS)[number], Section>;
  readonly table: () => Promise<DerivedTable>;
  readonly dictionary: () => Promise<Dictionary>;

  constructor(files: Files, record: SectionedRef) {
    const sections = splitSections(DERIVED_SECTIONS, files, record);
    this.files = files;
    this.record = record;
    this.sections = sections;
    this.table = once(async () => readDerivedTable(await sections.table.read()));
    this.dictionary = once(async () => new Dictionary(await sections.dictionaryIndex.read(), sections.dictionary));
  }

  /** The labels that hold a term, as `readLabelList` gives them. */
  labels(entry: Entry): Awaitable<Int32Array> {
    if (entry.count > entry.postingsTo - entry.postingsFrom)
      throw corrupt("a term of the link index has too many labels");
    return after(this.sections.postings.bits(entry.postingsFrom, entry.postingsTo), (bits) =>
      readLabelList(bits, entry.count),
    );
  }

  async aliases(): Promise<Alias[]> {
    return readAliases(await this.sections.aliases.read());
  }
}
