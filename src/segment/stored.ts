/**
 * Stored pages. A store file is a run of compressed chunks that together hold the blocks of its pages, in order.
 * A snippet opens one chunk, however long the page.
 *
 *   chunk  zstd(varint: how many blocks lead as context; texts: each block's text; texts: ids and references;
 *               then for each block: varint flags, the fields that they announce, and its spans)
 *   flags  kind (4 bits), has spans, has ids, has depth, cell (3 bits), continued
 *   span   varint (gap from the last span's start) × 8 + kind, varint length
 *
 * A chunk that starts inside a page repeats the heading and the term in force there as its context.
 */
import { ByteReader, ByteWriter, fromUtf8 } from "../codec/bytes.ts";
import { compress, decompress } from "../codec/compression.ts";
import { type Block, BlockKind, type Cell, makeBlock, SpanKind } from "../page/page.ts";

const CHUNK_CHARACTERS = 24_000;
const HAS_SPANS = 16;
const HAS_IDS = 32;
const HAS_DEPTH = 64;
const CELL_SHIFT = 7;
const CONTINUED = 1024;
const CONTEXT_LENGTH = 200;

export interface ChunkSize {
  bytes: number;
  blocks: number;
}

/** Follows which heading and which term a block falls under. */
class SectionTracker {
  heading: Block | undefined;
  term: Block | undefined;

  pass(block: Block): void {
    if (block.kind === BlockKind.title) this.heading = this.term = undefined;
    else if (block.kind === BlockKind.heading) {
      if (block.ids.length > 0) this.heading = block;
      this.term = undefined;
    } else if (block.kind === BlockKind.term && block.ids.length > 0) this.term = block;
    else if (this.term && block.kind !== BlockKind.term && block.depth <= this.term.depth) this.term = undefined;
  }
}

export class StoreWriter {
  readonly chunks: ChunkSize[] = [];
  private readonly file = new ByteWriter();
  private readonly chunk = new ByteWriter();
  private readonly structure = new ByteWriter();
  private readonly sections = new SectionTracker();
  private texts: string[] = [];
  private references: string[] = [];
  private context = 0;
  private size = 0;

  add(blocks: readonly Block[]): void {
    for (const block of blocks) {
      if (this.size >= CHUNK_CHARACTERS) {
        this.flush();
        if (block.kind !== BlockKind.title) this.writeContext();
      }
      this.sections.pass(block);
      this.writeBlock(block);
    }
  }

  finish(): Uint8Array {
    if (this.texts.length > 0) this.flush();
    return this.file.finish().slice();
  }

  private writeContext(): void {
    for (const block of [this.sections.heading, this.sections.term]) {
      if (!block) continue;
      this.writeBlock({ ...block, text: block.text.slice(0, CONTEXT_LENGTH), spans: [] });
      this.context++;
    }
  }

  private writeBlock(block: Block): void {
    const { structure, references } = this;
    const { spans, ids } = block;
    const present =
      (spans.length > 0 ? HAS_SPANS : 0) | (ids.length > 0 ? HAS_IDS : 0) | (block.depth > 0 ? HAS_DEPTH : 0);
    structure.varint(block.kind | present | (block.cell << CELL_SHIFT) | (block.continued ? CONTINUED : 0));
    if (block.depth > 0) structure.varint(block.depth);
    if (block.cell > 0) structure.varint(Math.abs(block.columns) * 2 + Number(block.columns < 0));
    if (ids.length > 0) structure.varint(ids.length);
    for (const id of ids) references.push(id);
    if (spans.length > 0) structure.varint(spans.length);
    let last = 0;
    for (const span of spans) {
      structure.varint((span.from - last) * 8 + span.kind);
      structure.varint(span.to - span.from);
      if (hasReference(span.kind)) references.push(span.href);
      last = span.from;
    }
    this.texts.push(block.text);
    this.size += block.text.length + 1;
  }

  private flush(): void {
    const { chunk } = this;
    chunk.length = 0;
    chunk.varint(this.context);
    chunk.texts(this.texts);
    chunk.texts(this.references);
    chunk.raw(this.structure.finish());
    const frame = compress(chunk.finish());
    this.file.raw(frame);
    this.chunks.push({ bytes: frame.length, blocks: this.texts.length - this.context });
    this.texts = [];
    this.references = [];
    this.structure.length = this.context = this.size = 0;
  }
}

function hasReference(kind: number): boolean {
  return kind === SpanKind.link || kind === SpanKind.source;
}

/** Where each NUL-separated string starts, and where one more would. */
function boundsOf(bytes: Uint8Array, count: number): Int32Array {
  const bounds = new Int32Array(count + 1);
  for (let n = 1; n < count; n++) {
    bounds[n] = bytes.indexOf(0, bounds[n - 1]) + 1;
    if (bounds[n] === 0) throw new RangeError("Too few strings");
  }
  bounds[count] = bytes.length + 1;
  return bounds;
}

/** An opened chunk. A snippet needs only a few of its blocks, so their strings are decoded when they are asked for. */
export class Chunk {
  /** How many blocks lead as context, and how many there are with those. */
  readonly context: number;
  readonly count: number;
  private readonly texts: Uint8Array;
  private readonly references: Uint8Array;
  private readonly referenceCount: number;
  private readonly structure: Uint8Array;

  constructor(frame: Uint8Array) {
    const bytes = new ByteReader(decompress(frame));
    this.context = bytes.varint();
    this.count = bytes.count();
    this.texts = bytes.bytes();
    this.referenceCount = bytes.count();
    this.references = bytes.bytes();
    this.structure = bytes.rest();
  }

  /** The blocks after the context. */
  blocks(): Block[] {
    const [texts, references] = [this.texts, this.references].map((bytes) => fromUtf8(bytes).split("\0"));
    if (texts.length !== this.count || references.length !== Math.max(1, this.referenceCount))
      throw new RangeError("Wrong number of strings");
    const cursor = new BlockCursor(this.structure, (n) => references[n], this.referenceCount);
    return texts.map((text) => cursor.read(text)).slice(this.context);
  }

  /** The blocks `from` to `to`, counting the context, and the heading and term in force at the first. */
  passage(from: number, to: number): Passage {
    const [texts, references] = [
      boundsOf(this.texts, Math.min(this.count, to + 1)),
      boundsOf(this.references, this.referenceCount),
    ];
    const textOf = (n: number): string => fromUtf8(this.texts.subarray(texts[n], texts[n + 1] - 1));
    const referenceOf = (n: number): string => fromUtf8(this.references.subarray(references[n], references[n + 1] - 1));
    const skipping = new BlockCursor(this.structure, String, this.referenceCount);
    const sections = new SectionTracker();
    const numbers = new Map<Block | undefined, number>();
    for (let n = 0; n <= from; n++) {
      const block = n < from ? skipping.read("", false) : skipping.fork(String).read("", false);
      sections.pass(block);
      if (block === sections.heading || block === sections.term) numbers.set(block, n);
    }
    const section = sections.term ?? sections.heading;
    const cursor = skipping.fork(referenceOf);
    return {
      blocks: Array.from({ length: to - from }, (_, n) => cursor.read(textOf(from + n))),
      section: section && {
        ...section,
        text: textOf(numbers.get(section) ?? 0),
        ids: section.ids.map((n) => referenceOf(Number(n))),
      },
    };
  }
}

export interface Passage {
  blocks: Block[];
  /** The heading or term that the first of them falls under. */
  section: Block | undefined;
}

/** Reads a chunk's structure, one block after another. */
class BlockCursor {
  private readonly structure: Uint8Array;
  private readonly bytes: ByteReader;
  private readonly referenceOf: (n: number) => string;
  private readonly referenceCount: number;
  private next = 0;

  constructor(structure: Uint8Array, referenceOf: (n: number) => string, referenceCount: number) {
    this.structure = structure;
    this.bytes = new ByteReader(structure);
    this.referenceOf = referenceOf;
    this.referenceCount = referenceCount;
  }

  /** Another cursor at the same block. */
  fork(referenceOf: (n: number) => string): BlockCursor {
    const cursor = new BlockCursor(this.structure, referenceOf, this.referenceCount);
    cursor.bytes.position = this.bytes.position;
    cursor.next = this.next;
    return cursor;
  }

  read(text: string, withSpans = true): Block {
    const { bytes } = this;
    const flags = bytes.varint();
    const block = makeBlock((flags & 15) as BlockKind, text, flags & HAS_DEPTH ? bytes.varint() : 0);
    block.cell = ((flags >> CELL_SHIFT) & 7) as Cell;
    block.continued = (flags & CONTINUED) !== 0;
    if (block.cell > 0) {
      const columns = bytes.varint();
      block.columns = columns & 1 ? -(columns >> 1) : columns >> 1;
    }
    for (let left = flags & HAS_IDS ? bytes.varint() : 0; left > 0; left--)
      block.ids.push(this.referenceOf(this.take()));
    for (let left = flags & HAS_SPANS ? bytes.count() : 0, from = 0; left > 0; left--) {
      const head = bytes.varint();
      const kind = (head & 7) as SpanKind;
      from += head >>> 3;
      const to = from + bytes.varint();
      const reference = hasReference(kind) ? this.take() : -1;
      if (withSpans) block.spans.push({ kind, from, to, href: reference < 0 ? "" : this.referenceOf(reference) });
    }
    return block;
  }

  private take(): number {
    if (this.next >= this.referenceCount) throw new RangeError("Too few references");
    return this.next++;
  }
}
