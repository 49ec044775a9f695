/**
 * What a segment knows about each of its pages, in three sections by how often it is needed.
 *
 *   table   zstd(varint pages; floats: keys; texts: hosts, languages, stemmers; a column of varints for each
 *                of COLUMNS, then hosts and languages; varints: the size of each block of labels;
 *                for each store file: varint chunks, then varint bytes and blocks of each)
 *   labels  for every LABEL_BLOCK pages: zstd(texts: URLs; texts: titles)
 *   prints  zstd(floats: checksums, canonical keys; varints: headlines; SKETCH_BYTES for each page)
 */
import { startsOf } from "../codec/arrays.ts";
import { ByteReader, ByteWriter, fromUtf8, stringsAt } from "../codec/bytes.ts";
import { compress, decompress } from "../codec/compression.ts";
import { Numbering } from "../codec/maps.ts";
import { SKETCH_BYTES } from "../page/sketch.ts";
import { hostOf } from "../url/address.ts";
import type { ChunkSize } from "./stored.ts";

const COLUMNS = [
  /** One more than the page's last position. */
  "range",
  "words",

  /** Blocks of the stored page. */
  "blocks",
  "outlineBytes",
  "textBytes",
  /** An index into PAGE_TYPES. */
  "type",
  "day",
  /** When this copy was fetched, in seconds since 1970. */
  "fetched",
  /** How far the page's commonest words exceed what prose has, from 0 to 100. */
  "stuffing",
] as const;
type Column = (typeof COLUMNS)[number];

export const LABEL_BLOCK = 64;

export interface Label {
  url: string;
  title: string;
}

export interface Print {
  checksum: number;
  canonical: number;
  /** A hash of the page's first heading. */
  headline: number;
  sketch: Uint8Array;
}

export interface Doc extends Label, Print, Record<Column, number> {
  key: number;
  language: string;
}

export interface DocTable extends Record<Column | "host" | "language", Uint32Array> {
  count: number;
  keys: Float64Array;
  hosts: string[];
  languages: string[];
  /** The languages whose stemmers filed any term. */
  stemmers: string[];
  labelStarts: Uint32Array;
  /** For each store file, its chunks. */
  stores: ChunkSize[][];
}

export function writeDocs(
  docs: readonly Doc[],
  stemmers: readonly string[],
  stores: readonly (readonly ChunkSize[])[],
): Record<"table" | "labels" | "prints", Uint8Array> {
  const labels = new ByteWriter();
  const labelSizes: number[] = [];
  for (let from = 0; from < docs.length; from += LABEL_BLOCK) {
    const frame = writeLabels(docs.slice(from, from + LABEL_BLOCK));
    labels.raw(frame);
    labelSizes.push(frame.length);
  }
  const hosts = new Numbering<string>();
  const languages = new Numbering<string>();
  const hostColumn = docs.map((doc) => hosts.numberOf(hostOf(doc.url)));
  const languageColumn = docs.map((doc) => languages.numberOf(doc.language));

  const table = new ByteWriter();
  table.varint(docs.length);
  table.floats(docs.map((doc) => doc.key));
  for (const texts of [hosts.values, languages.values, stemmers]) table.texts(texts);
  for (const column of COLUMNS) for (const doc of docs) table.varint(doc[column]);
  for (const column of [hostColumn, languageColumn, labelSizes]) table.varints(column);
  for (const chunks of stores)
    table.varints([chunks.length, ...chunks.flatMap((chunk) => [chunk.bytes, chunk.blocks])]);
  return { table: compress(table.finish()), labels: labels.finish(), prints: writePrints(docs) };
}

export function readTable(frame: Uint8Array): DocTable {
  const bytes = new ByteReader(decompress(frame));
  const count = bytes.count();
  const keys = bytes.floats(count);
  const [hosts, languages, stemmers] = [bytes.texts(), bytes.texts(), bytes.texts()];
  const columns = Object.fromEntries(COLUMNS.map((column) => [column, bytes.varints(count)])) as Record<
    Column,
    Uint32Array
  >;
  const [host, language] = [bytes.varints(count), bytes.varints(count)];
  const labelStarts = startsOf(bytes.varints(Math.ceil(count / LABEL_BLOCK)));
  const stores: ChunkSize[][] = [];
  while (!bytes.done)
    stores.push(Array.from({ length: bytes.count() }, () => ({ bytes: bytes.varint(), blocks: bytes.varint() })));
  for (let n = 0; n < count; n++)
    if (host[n] >= hosts.length || language[n] >= languages.length) throw new RangeError("Index past its list");
  return { ...columns, count, keys, hosts, languages, stemmers, host, language, labelStarts, stores };
}

function writeLabels(docs: readonly Label[]): Uint8Array {
  const bytes = new ByteWriter();
  bytes.texts(docs.map((doc) => doc.url));
  bytes.texts(docs.map((doc) => doc.title));
  return compress(bytes.finish());
}

/** An opened block of labels. A query wants few of them, so they stay bytes. */
export class LabelBlock {
  private readonly urls: Uint8Array;
  private readonly titles: Uint8Array;

  constructor(frame: Uint8Array) {
    const bytes = new ByteReader(decompress(frame));
    this.urls = bytes.joinedTexts();
    this.titles = bytes.joinedTexts();
  }

  at(n: number): Label {
    return { url: stringsAt(this.urls, n, 1)[0], title: stringsAt(this.titles, n, 1)[0] };
  }

  all(): Label[] {
    const [urls, titles] = [this.urls, this.titles].map((bytes) => fromUtf8(bytes).split("\0"));
    if (urls.length !== titles.length) throw new RangeError("A URL without a title");
    return urls.map((url, n) => ({ url, title: titles[n] }));
  }
}

function writePrints(docs: readonly Print[]): Uint8Array {
  const bytes = new ByteWriter();
  bytes.floats(docs.map((doc) => doc.checksum));
  bytes.floats(docs.map((doc) => doc.canonical));
  bytes.varints(docs.map((doc) => doc.headline));
  for (const doc of docs) bytes.raw(doc.sketch);
  return compress(bytes.finish());
}

export function readPrints(frame: Uint8Array, count: number): Print[] {
  const bytes = new ByteReader(decompress(frame));
  const [checksums, canonicals, headlines] = [bytes.floats(count), bytes.floats(count), bytes.varints(count)];
  return Array.from(checksums, (checksum, i) => ({
    checksum,
    canonical: canonicals[i],
    headline: headlines[i],
    sketch: bytes.raw(SKETCH_BYTES),
  }));
}

export function joinDoc(
  table: DocTable,
  n: number,
  { url, title }: Label,
  { checksum, canonical, headline, sketch }: Print,
): Doc {
  return {
    url,
    title,
    checksum,
    canonical,
    headline,
    sketch,
    key: table.keys[n],
    language: table.languages[table.language[n]],
    range: table.range[n],
    words: table.words[n],

    blocks: table.blocks[n],
    outlineBytes: table.outlineBytes[n],
    textBytes: table.textBytes[n],
    type: table.type[n],
    day: table.day[n],
    fetched: table.fetched[n],
    stuffing: table.stuffing[n],
  };
}
