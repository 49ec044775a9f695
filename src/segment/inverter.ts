import { IntList } from "../codec/arrays.ts";
import { BitWriter } from "../codec/bits.ts";
import { type Block, BlockKind, isIndexed, type Page } from "../page/page.ts";
import { Sketcher } from "../page/sketch.ts";
import { type Lexicon, Spelling } from "../text/lexicon.ts";
import { Field, Scanner, TOKEN_SIZE, TokenKind } from "../text/scanner.ts";
import { fileNameOf, pathOf, readable } from "../url/address.ts";
import { DictionaryWriter } from "./dictionary.ts";
import { NameKind, writeOutline } from "./outline.ts";
import { PostingsWriter } from "./postings.ts";
import { StuffingGauge } from "./stuffing.ts";
import {
  definedLength,
  isEntry,
  numberingWords,
  qualifiedName,
  ZONE_MASKS,
  Zone,
  zoneOfBlock,
  zoneOfSpan,
} from "./zones.ts";

const NAME_ZONES = Zone.title | Zone.heading | Zone.definition;
const ZONE_BITS = Math.log2(ZONE_MASKS);

export interface Inverted {
  range: number;
  words: number;
  titleWords: number;
  outlineBytes: number;
  stuffing: number;
  sketch: Uint8Array;
}

/** Counts pages across inverters, so that a lexicon can note on which page it last saw a spelling. */
let pageSerial = 0;

/** Records every occurrence of every term as pages come, and sorts them into postings at the end. */
export class Inverter {
  readonly outlines = new BitWriter();
  private readonly lexicon: Lexicon;
  private readonly scanner = new Scanner();
  private readonly sketcher = new Sketcher();
  private readonly gauge = new StuffingGauge();
  /** Three integers for each occurrence: its term, its position, and its page above its zones. */
  private readonly occurrences = new IntList(1 << 14);
  private readonly ranges: number[] = [];
  private readonly names = new IntList();
  private readonly sentences = new IntList();
  private zonesAt = new Uint16Array(1 << 13);
  private position = 0;
  private words = 0;

  constructor(lexicon: Lexicon) {
    this.lexicon = lexicon;
  }

  add(page: Page): Inverted {
    this.lexicon.setLanguage(page.language);
    this.position = this.words = this.names.length = this.sentences.length = 0;
    pageSerial++;
    let titleWords = 0;
    let headline = true;
    for (const block of page.blocks) {
      // A gap keeps phrases from running across blocks.
      if (!block.continued) this.position++;
      this.sentences.push(this.position * 2 + 1);
      if (!isIndexed(block)) continue;
      const start = this.position;
      this.addBlock(block);
      if (block.kind === BlockKind.title) {
        titleWords = this.position - start;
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
    this.ranges.push(range);
    const outlineBytes = (this.outlines.position - outlineStart) / 8;
    return {
      range,
      words: this.words,
      titleWords,
      outlineBytes,
      stuffing: this.gauge.take(),
      sketch: this.sketcher.take(),
    };
  }

  private addBlock(block: Block): void {
    const { scanner } = this;
    const start = this.position;
    const defined = definedLength(block);
    const zoned = this.markZones(block, defined);
    scanner.scan(block.text);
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
    while (names.length > 0 && names.values[names.length - 2] >= from) names.length -= 3;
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
    const { lexicon, occurrences, zonesAt, position: start } = this;
    const { values: tokens, length } = this.scanner.tokens;
    const page = this.ranges.length << ZONE_BITS;
    const sketched = (blockZone & (Zone.url | Zone.description | Zone.keywords)) === 0;
    for (let at = 0; at < length; at += TOKEN_SIZE) {
      const spelling = lexicon.find(text, tokens, at);
      const spellings = lexicon.spellings.values;
      const zones = zoned ? blockZone | zonesAt[tokens[at + Field.from]] : blockZone;
      let terms = spellings[spelling + Spelling.termCount];
      const isChain = tokens[at + Field.kind] === TokenKind.chain;
      if (terms > 1 || isChain) {
        // Every word keeps all its positions. Parts and chains only restate words,
        // so they point at the first occurrence on the page and at those in names.
        if (spellings[spelling + Spelling.seenIn] === pageSerial && (zones & NAME_ZONES) === 0) terms = isChain ? 0 : 1;
        spellings[spelling + Spelling.seenIn] = pageSerial;
      }
      occurrences.reserve(terms * 3);
      const { values } = occurrences;
      for (let n = 0; n < terms; n++) {
        values[occurrences.length++] = spellings[spelling + Spelling.terms + n];
        values[occurrences.length++] = start + tokens[at + Field.position];
        values[occurrences.length++] = page | zones;
      }
      if (tokens[at + Field.kind] > TokenKind.character) continue;
      if (sketched) this.sketcher.add(tokens[at + Field.hash]);
      if (isProse)
        this.gauge.add(spellings[spelling + Spelling.terms], tokens[at + Field.to] - tokens[at + Field.from]);
    }
    this.position += this.scanner.length;
  }

  finish(): { dictionary: DictionaryWriter; writer: PostingsWriter } {
    const { keys, starts, positions, places } = this.sortByTerm();
    const dictionary = new DictionaryWriter();
    const writer = new PostingsWriter(this.ranges.length);
    for (const [n, key] of keys.entries()) {
      const end = starts[n + 1];
      let pages = 0;
      let anyZones = 0;
      for (let i = starts[n]; i < end; i++) {
        if (i === starts[n] || places[i] >> ZONE_BITS !== places[i - 1] >> ZONE_BITS) pages++;
        anyZones |= places[i] & (ZONE_MASKS - 1);
      }
      writer.begin(pages, anyZones !== 0);
      for (let from = starts[n], to = from; from < end; from = to) {
        const page = places[from] >> ZONE_BITS;
        let zones = 0;
        for (; to < end && places[to] >> ZONE_BITS === page; to++) zones |= places[to] & (ZONE_MASKS - 1);
        writer.add(page, to - from, zones);
        writer.writePositions(positions, from, to, this.ranges[page]);
      }
      dictionary.add(key, pages, writer.postings.position, writer.positions.position);
    }
    return { dictionary, writer };
  }

  /** A counting sort, which keeps each term's occurrences in the order of their pages and positions. */
  private sortByTerm(): { keys: string[]; starts: Int32Array; positions: Int32Array; places: Int32Array } {
    const { values, length } = this.occurrences;
    const { terms } = this.lexicon;
    const next = new Int32Array(terms.values.length);
    for (let at = 0; at < length; at += 3) next[values[at]]++;
    const keys = terms.values.filter((_, term) => next[term] > 0).sort();
    const starts = new Int32Array(keys.length + 1);
    for (const [n, key] of keys.entries()) {
      const term = terms.numberOf(key);
      starts[n + 1] = starts[n] + next[term];
      next[term] = starts[n];
    }
    const positions = new Int32Array(length / 3);
    const places = new Int32Array(length / 3);
    for (let at = 0; at < length; at += 3) {
      const to = next[values[at]]++;
      positions[to] = values[at + 1];
      places[to] = values[at + 2];
    }
    return { keys, starts, positions, places };
  }
}
