import { IntList } from "../codec/arrays.ts";
import { scramble } from "../codec/hash.ts";
import { detached, Numbering } from "../codec/maps.ts";
import { Field, TokenKind } from "./scanner.ts";
import { STEMMED_LANGUAGES } from "./stems.ts";
import { keysOfToken } from "./terms.ts";

/** A spelling is these integers in `Lexicon.spellings`. `extra` is 0, or its place in `Lexicon.extras`. */
export const Spelling = { hash: 0, check: 1, term: 2, extra: 3 } as const;
const SPELLING_SIZE = 4;
const FREE = -1;

/** For a chain or an identifier: the page on which it was last seen, and its parts' terms. */
export const Extra = { seenIn: 0, partCount: 1, parts: 2 } as const;

function emptyTable(slots: number): Int32Array {
  return new Int32Array(slots * SPELLING_SIZE).fill(FREE);
}

/**
 * Remembers the terms of each distinct spelling, so that normalising and stemming run once for it.
 * A spelling is known by the scanner's 64 bits of hash, so a lookup makes no string and touches one cache line.
 */
export class Lexicon {
  readonly terms = new Numbering<string>();
  readonly extras = new IntList();
  spellings = emptyTable(1 << 10);
  private count = 0;
  private order: number[] = [];
  private language = "";
  private languageIndex = 0;

  constructor() {
    this.extras.push(0);
  }

  setLanguage(language: string): void {
    this.language = language;
    this.languageIndex = Math.max(0, STEMMED_LANGUAGES.indexOf(language));
  }

  /** The offset in `spellings` of the token that starts at `at` in a scanner's output. It holds until the next call. */
  find(text: string, tokens: Int32Array, at: number): number {
    const check = tokens[at + Field.check];
    const slot = this.slotOf(scramble(tokens[at + Field.hash] + this.languageIndex), check);
    return this.spellings[slot + Spelling.term] === FREE ? this.add(text, tokens, at) : slot;
  }

  /** The numbers of all terms, in the order of their keys. Only the terms that are new since the last call are sorted. */
  inOrder(): readonly number[] {
    const keys = this.terms.values;
    const { order } = this;
    const merged: number[] = [];
    let next = 0;
    for (const key of keys.slice(order.length).sort()) {
      // Keys are compared at a stride first, since most of the old ones lie between two new ones.
      while (next + 16 <= order.length && keys[order[next + 15]] < key)
        for (const end = next + 16; next < end; ) merged.push(order[next++]);
      while (next < order.length && keys[order[next]] < key) merged.push(order[next++]);
      merged.push(this.terms.numberOf(key));
    }
    while (next < order.length) merged.push(order[next++]);
    this.order = merged;
    return merged;
  }

  private slotOf(hash: number, check: number): number {
    const { spellings } = this;
    const mask = spellings.length - 1;
    let slot = ((hash ^ check) * SPELLING_SIZE) & mask;
    while (
      spellings[slot + Spelling.term] !== FREE &&
      (spellings[slot + Spelling.hash] !== hash || spellings[slot + Spelling.check] !== check)
    ) {
      slot = (slot + SPELLING_SIZE) & mask;
    }
    return slot;
  }

  private add(text: string, tokens: Int32Array, at: number): number {
    if (++this.count * SPELLING_SIZE * 2 > this.spellings.length) this.grow();
    const { extras } = this;
    const kind = tokens[at + Field.kind];
    const keys = keysOfToken(detached(text.slice(tokens[at + Field.from], tokens[at + Field.to])), kind, this.language);
    const extra = keys.length > 1 || kind === TokenKind.chain ? extras.length : 0;
    if (extra !== 0) {
      extras.push(-1);
      extras.push(keys.length - 1);
      for (let n = 1; n < keys.length; n++) extras.push(this.terms.numberOf(keys[n]));
    }
    return this.put(
      scramble(tokens[at + Field.hash] + this.languageIndex),
      tokens[at + Field.check],
      this.terms.numberOf(keys[0]),
      extra,
    );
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
