import { fingerprint } from "../codec/hash.ts";
import { BlockKind, PAGE_TYPES, type Page } from "../page/page.ts";
import { joinSections } from "../storage/sections.ts";

import { keyOf } from "../url/identity.ts";
import type { DictionaryWriter } from "./dictionary.ts";
import { type Doc, writeDocs } from "./docs.ts";
import { type BuiltSegment, DOC_SECTIONS, INDEX_SECTIONS } from "./format.ts";
import { Inverter } from "./inverter.ts";
import { LinksWriter } from "./links.ts";
import { Occurrences } from "./occurrences.ts";
import type { PostingsWriter } from "./postings.ts";
import { type ChunkSize, StoreWriter } from "./stored.ts";

/** Turns pages into one segment. */
export class SegmentBuilder {
  private readonly docs: Doc[] = [];
  private readonly inverter: Inverter;
  private readonly store = new StoreWriter();
  private readonly links = new LinksWriter();

  constructor(occurrences = new Occurrences()) {
    this.inverter = new Inverter(occurrences);
  }

  add(page: Page, checksum: number, fetchedAt: number): void {
    this.store.add(page.blocks);
    this.links.add(page.links);
    const { url, title, language, day, canonical } = page;
    this.docs.push({
      url,
      title,
      language,
      day,
      canonical,
      checksum,
      key: keyOf(url),
      type: PAGE_TYPES.indexOf(page.type),
      fetched: Math.floor(fetchedAt / 1000),
      blocks: page.blocks.length,

      headline: headlineOf(page),
      stuffing: 0,
      ...this.inverter.add(page),
    });
  }

  finish(): BuiltSegment {
    const content = this.store.finish();
    const stores = [{ content, chunks: this.store.chunks }];
    const { stuffing, ...postings } = this.inverter.finish();
    for (const [n, doc] of this.docs.entries()) doc.stuffing = Math.round(stuffing[n]);
    return assembleSegment({
      ...postings,
      docs: this.docs,
      outlines: this.inverter.outlines.finish(),
      links: this.links,
      stores,
    });
  }
}

export interface SegmentParts {
  docs: readonly Doc[];
  dictionary: DictionaryWriter;
  writer: PostingsWriter;
  outlines: Uint8Array;
  links: LinksWriter;
  stores: { content: BuiltSegment["stores"][number]; chunks: readonly ChunkSize[] }[];
}

export function assembleSegment({ docs, dictionary, writer, outlines, links, stores }: SegmentParts): BuiltSegment {
  const chunks = stores.map((store) => store.chunks);
  return {
    docs: joinSections(DOC_SECTIONS, { ...writeDocs(docs, dictionary.stemmers, chunks), links: links.finish() }),
    index: joinSections(INDEX_SECTIONS, {
      ...dictionary.finish(),
      postings: writer.postings.finish(),
      outlines,
      positions: writer.positions.finish(),
    }),
    stores: stores.map((store) => store.content),
    pages: docs.length,
  };
}

/** Section numbers shift between versions of a manual, so they do not count. */
function headlineOf(page: Page): number {
  const text = page.blocks.find((block) => block.kind === BlockKind.heading)?.text ?? page.title;
  return fingerprint(text.replace(/^[\d.\s]+/, "").toLowerCase()) % 2 ** 28;
}
