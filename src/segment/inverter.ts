import { IntList } from "../codec/arrays.ts";
import { BitWriter } from "../codec/bits.ts";
import { type Block, BlockKind, isIndexed, type Page } from "../page/page.ts";
import { Sketcher } from "../page/sketch.ts";
import { Extra, Lexicon, Spelling } from "../text/lexicon.ts";
import { Field, Scanner, TOKEN_SIZE, TokenKind, takesPosition } from "../text/scanner.ts";
import { fileNameOf, pathOf, readable } from "../url/address.ts";
import { IN_PROSE, type Occurrences, PAGE_SHIFT, type Postings } from "./occurrences.ts";
import { NAME_SIZE, NameField, NameKind, writeOutline } from "./outline.ts";

import {
  definedLength,
  isEntry,
  NAME_ZONES,
  numberingWords,
  qualifiedName,
  Zone,
  zoneOfBlock,
  zoneOfSpan,
} from "./zones.ts";

export interface Inverted {
  range: number;
  words: number;

  /** The UTF-8 length of the indexed blocks, with a line end between each two. */
  textBytes: number;
  outlineBytes: number;

  sketch: Uint8Array;
}

/** Walks each page, noting its outline and every occurrence of every term. */
export class Inverter {
  readonly outlines = new BitWriter();
  private readonly lexicon = new Lexicon();
  private readonly scanner = new Scanner();
  private readonly sketcher = new Sketcher();
  private readonly occurrences: Occurrences;
  private readonly pages: { range: number; proseWords: number }[] = [];
  private readonly names = new IntList();
  private readonly sentences = new IntList();
  private zonesAt = new Uint16Array(1 << 13);
  private position = 0;
  private words = 0;
  private proseWords = 0;

  constructor(occurrences: Occurrences) {
    this.occurrences = occurrences;
    occurrences.list.length = 0;
  }

  add(page: Page): Inverted {
    this.lexicon.setLanguage(page.language);
    this.position = this.words = this.proseWords = this.names.length = this.sentences.length = 0;

    let headline = true;
    let textBytes = -1;
    for (const block of page.blocks) {
      // A gap keeps phrases from running across blocks.
      if (!block.continued) this.position++;
      this.sentences.push(this.position * 2 + 1);
      if (!isIndexed(block)) continue;
      const start = this.position;
      textBytes += 1 + this.addBlock(block);
      if (block.kind === BlockKind.title) {
        this.addName(NameKind.title, start + numberingWords(block.text), this.position);
      } else if (block.kind === BlockKind.heading) {
        this.addName(
          headline ? NameKind.headline : NameKind.heading,
          start + numberingWords(block.text),
          this.position,
        );
        headline = false;
      }
    }
    this.sentences.push(++this.position * 2 + 1);
    this.addWords(readable(pathOf(page.url)).replace(/\.\w+$/, ""), Zone.url);

    const range = this.position + 1;
    const outlineStart = this.outlines.position;
    writeOutline(this.outlines, this.names.view(), this.sentences.view(), range);
    this.pages.push({ range, proseWords: this.proseWords });
    const outlineBytes = (this.outlines.position - outlineStart) / 8;
    return {
      range,
      words: this.words,
      textBytes,
      outlineBytes,

      sketch: this.sketcher.take(),
    };
  }

  /** Returns the length of its text in UTF-8. */
  private addBlock(block: Block): number {
    const { scanner } = this;
    const start = this.position;
    const defined = definedLength(block);
    const zoned = this.markZones(block, defined);
    scanner.scan(block.text);
    const { bytes } = scanner;
    for (let i = 0; i < scanner.sentences.length; i++) this.sentences.push((start + scanner.sentences.values[i]) * 2);
    this.addTokens(block.text, zoneOfBlock(block), zoned, block.kind !== BlockKind.code && block.cell === 0);
    this.words += scanner.length;
    if (zoned) this.addDefinitions(start, defined > 0 && isEntry(block) ? NameKind.entry : NameKind.definition);

    if (block.kind === BlockKind.image)
      this.addWords(fileNameOf(block.spans[0]?.href ?? "").replace(/\.\w+$/, ""), Zone.alt);
    const qualified = defined > 0 ? qualifiedName(block, defined) : "";
    if (qualified !== "") {
      const from = this.position;
      this.addWords(qualified, Zone.definition);
      this.addName(NameKind.definition, from, this.position);
    }
    return bytes;
  }

  /** Notes the zones of each character, and returns whether the block has any of its own. */
  private markZones(block: Block, defined: number): boolean {
    if (block.spans.length === 0 && defined === 0) return false;
    const { length } = block.text;
    if (this.zonesAt.length < length) this.zonesAt = new Uint16Array(length);
    const { zonesAt } = this;
    for (let at = 0; at < length; at++) zonesAt[at] = at < defined ? Zone.definition : 0;
    for (const span of block.spans) {
      const zone = zoneOfSpan(span.kind);
      if (zone !== 0) for (let at = span.from; at < span.to && at < length; at++) zonesAt[at] |= zone;
    }
    return true;
  }

  /** Each run of the scanned words that lies in the definition zone is a name. */
  private addDefinitions(start: number, kind: number): void {
    const { values, length } = this.scanner.tokens;
    let from = -1;
    for (let at = 0; at < length; at += TOKEN_SIZE) {
      if (values[at + Field.kind] > TokenKind.character) continue;
      const inside = (this.zonesAt[values[at + Field.from]] & Zone.definition) !== 0;
      if (inside === from >= 0) continue;
      const position = start + values[at + Field.position];
      if (!inside) this.addName(kind, from, position);
      from = inside ? position : -1;
    }
    if (from >= 0) this.addName(kind, from, start + this.scanner.length);
  }

  private addName(kind: number, from: number, to: number): void {
    const { names } = this;
    if (to <= from) return;
    // A definition inside a heading was noted before the heading that holds it, which says more.
    while (names.length > 0 && names.values[names.length - NAME_SIZE + NameField.start] >= from)
      names.length -= NAME_SIZE;
    names.push(kind);
    names.push(from);
    names.push(to - from);
  }

  /** Words that describe the page without being its text. */
  private addWords(text: string, zone: number): void {
    this.scanner.scan(text.replace(/[.:-]/g, " "));
    this.addTokens(text, zone, false, false);
  }

  private addTokens(text: string, blockZone: number, zoned: boolean, isProse: boolean): void {
    const { lexicon, sketcher, zonesAt, position: start } = this;
    const { list } = this.occurrences;
    const { values: tokens, length } = this.scanner.tokens;
    const blockPlace = (this.pages.length << PAGE_SHIFT) | blockZone;
    const prose = isProse ? IN_PROSE : 0;
    for (let at = 0; at < length; at += TOKEN_SIZE) {
      const spelling = lexicon.find(text, tokens, at);
      const extra = lexicon.spellings[spelling + Spelling.extra];
      const position = start + tokens[at + Field.position];
      const place = zoned ? blockPlace | zonesAt[tokens[at + Field.from]] : blockPlace;
      const kind = tokens[at + Field.kind];
      const isRestated = extra !== 0 && this.addParts(extra, position, place);
      if (kind === TokenKind.chain && !isRestated) continue;
      record(list, lexicon.spellings[spelling + Spelling.term], position, takesPosition(kind) ? place | prose : place);
    }
    if ((blockZone & (Zone.url | Zone.description | Zone.keywords)) === 0) sketcher.add(this.scanner.tokens);
    this.position += this.scanner.length;
    if (isProse) this.proseWords += this.scanner.length;
  }

  /**
   * Every word keeps all its positions. Parts and chains only restate words, so they point at the first
   * occurrence on the page and at those in names. Returns whether this is one of those.
   */
  private addParts(extra: number, position: number, place: number): boolean {
    const { values } = this.lexicon.extras;
    if (values[extra + Extra.seenIn] === this.pages.length && (place & NAME_ZONES) === 0) return false;
    values[extra + Extra.seenIn] = this.pages.length;
    for (let n = 0; n < values[extra + Extra.partCount]; n++)
      record(this.occurrences.list, values[extra + Extra.parts + n], position, place);
    return true;
  }

  finish(): Postings {
    return this.occurrences.invert(this.lexicon.keys, this.pages);
  }
}

function record(list: IntList, term: number, position: number, place: number): void {
  list.reserve(3);
  const { values, length } = list;
  values[length] = term;
  values[length + 1] = position;
  values[length + 2] = place;
  list.length = length + 3;
}
