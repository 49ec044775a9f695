import { IntList } from "../codec/arrays.ts";
import { scramble } from "../codec/hash.ts";
import { detached, getOrMake } from "../codec/maps.ts";
import { formOf, partsOf } from "./forms.ts";
import { Field, TokenKind } from "./scanner.ts";
import { STEMMED_LANGUAGES } from "./stems.ts";
import { termKey } from "./terms.ts";

/** A spelling is these integers in `Lexicon.spellings`. `extra` is 0, or its place in `Lexicon.extras`. */
export const Spelling = { hash: 0, check: 1, term: 2, extra: 3 } as const;
const SPELLING_SIZE = 4;
const FREE = -1;
const MOST_LOAD = 0.6;

/** For a chain or an identifier: the page on which it was last seen, and its parts' terms. */
export const Extra = { seenIn: 0, partCount: 1, parts: 2 } as const;

function emptyTable(slots: number): Int32Array {
  return new Int32Array(slots * SPELLING_SIZE).fill(FREE);
}

/**
 * Remembers the terms of each distinct spelling in one segment, so that normalising and stemming run once for it.
 * A spelling is known by the scanner's 62 bits of hash, so a lookup makes no string and touches one cache line.
 */
export class Lexicon {
  /** Spellings that differ in case have terms of their own with one key, until `orderKeys` joins them. */
  readonly keys: string[] = [];
  readonly extras = new IntList();
  spellings = emptyTable(1 << 10);
  private count = 0;

  private language = "";
  private languageIndex = 0;
  /** For each language, the terms of the parts of identifiers, which are far fewer than the identifiers. */
  private readonly partsByLanguage = new Map<number, Map<string, number>>();
  private parts = new Map<string, number>();
  private readonly numberPart = (part: string): number => this.keys.push(termKey(part, this.language, true)) - 1;

  constructor() {
    this.extras.push(0);
  }

  setLanguage(language: string): void {
    this.language = language;
    this.languageIndex = Math.max(0, STEMMED_LANGUAGES.indexOf(language));
    this.parts = getOrMake(this.partsByLanguage, this.languageIndex, () => new Map());
  }

  /** The offset in `spellings` of the token that starts at `at` in a scanner's output. It holds until the next call. */
  find(text: string, tokens: Int32Array, at: number): number {
    const check = tokens[at + Field.check];
    const slot = this.slotOf(tokens[at + Field.hash] ^ this.languageIndex, check);
    return this.spellings[slot + Spelling.term] === FREE ? this.add(text, tokens, at) : slot;
  }

  private slotOf(hash: number, check: number): number {
    const { spellings } = this;
    const mask = spellings.length - 1;
    let slot = Math.imul(scramble(hash ^ check), SPELLING_SIZE) & mask;
    while (
      spellings[slot + Spelling.term] !== FREE &&
      (spellings[slot + Spelling.hash] !== hash || spellings[slot + Spelling.check] !== check)
    ) {
      slot = (slot + SPELLING_SIZE) & mask;
    }
    return slot;
  }

  private add(text: string, tokens: Int32Array, at: number): number {
    if (++this.count * SPELLING_SIZE > this.spellings.length * MOST_LOAD) this.grow();
    const { extras } = this;
    const kind = tokens[at + Field.kind];
    const token = detached(text.slice(tokens[at + Field.from], tokens[at + Field.to]));
    const parts = kind === TokenKind.word ? partsOf(token) : [];
    const extra = parts.length > 0 || kind === TokenKind.chain ? extras.length : 0;
    if (extra !== 0) {
      extras.push(-1);
      extras.push(parts.length);
      for (const part of parts) extras.push(getOrMake(this.parts, part, this.numberPart));
    }
    const term = this.keys.push(termKey(formOf(token), this.language, false)) - 1;
    return this.put(tokens[at + Field.hash] ^ this.languageIndex, tokens[at + Field.check], term, extra);
  }

  private put(hash: number, check: number, term: number, extra: number): number {
    const { spellings } = this;
    const slot = this.slotOf(hash, check);
    spellings[slot + Spelling.hash] = hash;
    spellings[slot + Spelling.check] = check;
    spellings[slot + Spelling.term] = term;
    spellings[slot + Spelling.extra] = extra;
    return slot;
  }

  private grow(): void {
    const old = this.spellings;
    this.spellings = emptyTable((old.length / SPELLING_SIZE) * 2);
    for (let at = 0; at < old.length; at += SPELLING_SIZE) {
      if (old[at + Spelling.term] !== FREE)
        this.put(old[at + Spelling.hash], old[at + Spelling.check], old[at + Spelling.term], old[at + Spelling.extra]);
    }
  }
}
