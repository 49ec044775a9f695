import { IntList } from "../codec/arrays.ts";
import { scramble } from "../codec/hash.ts";
import { detached, Numbering } from "../codec/maps.ts";
import { Field } from "./scanner.ts";
import { STEMMED_LANGUAGES } from "./stems.ts";
import { keysOfToken } from "./terms.ts";

/** A spelling is a run of integers in `Lexicon.spellings`: these fields, then its terms. */
export const Spelling = { hash: 0, characters: 1, length: 2, seenIn: 3, termCount: 4, terms: 5 } as const;

/**
 * Remembers the terms of each distinct spelling, so that normalising and stemming run once for it.
 * A lookup makes no string: it probes an open-addressed table with the scanner's hash.
 */
export class Lexicon {
  readonly terms = new Numbering<string>();
  readonly spellings = new IntList(1 << 12);
  private characters = new Uint16Array(1 << 12);
  private characterCount = 0;
  private slots = new Int32Array(1 << 10).fill(-1);
  private count = 0;
  private language = "";
  private languageIndex = 0;

  setLanguage(language: string): void {
    this.language = language;
    this.languageIndex = Math.max(0, STEMMED_LANGUAGES.indexOf(language));
  }

  /** The offset in `spellings` of the token that starts at `at` in a scanner's output. */
  find(text: string, tokens: Int32Array, at: number): number {
    const from = tokens[at + Field.from];
    const length = tokens[at + Field.to] - from;
    // Equal characters with equal sums imply equal languages, so the language needs no field of its own.
    const hash = scramble(tokens[at + Field.hash] + this.languageIndex);
    const { slots, characters } = this;
    const spellings = this.spellings.values;
    const mask = slots.length - 1;
    let slot = hash & mask;
    for (let spelling = slots[slot]; spelling >= 0; spelling = slots[slot]) {
      if (spellings[spelling + Spelling.hash] === hash && spellings[spelling + Spelling.length] === length) {
        const start = spellings[spelling + Spelling.characters];
        let same = 0;
        while (same < length && characters[start + same] === text.charCodeAt(from + same)) same++;
        if (same === length) return spelling;
      }
      slot = (slot + 1) & mask;
    }
    return this.add(slot, hash, detached(text.slice(from, from + length)), tokens[at + Field.kind]);
  }

  private add(slot: number, hash: number, token: string, kind: number): number {
    const { spellings } = this;
    const spelling = spellings.length;
    const keys = keysOfToken(token, kind, this.language);
    for (const value of [hash, this.characterCount, token.length, -1, keys.length]) spellings.push(value);
    for (const key of keys) spellings.push(this.terms.numberOf(key));
    if (this.characterCount + token.length > this.characters.length) {
      const larger = new Uint16Array(this.characters.length * 2);
      larger.set(this.characters);
      this.characters = larger;
    }
    for (let i = 0; i < token.length; i++) this.characters[this.characterCount++] = token.charCodeAt(i);
    this.slots[slot] = spelling;
    if (++this.count * 2 > this.slots.length) this.rehash();
    return spelling;
  }

  private rehash(): void {
    const slots = new Int32Array(this.slots.length * 4).fill(-1);
    const mask = slots.length - 1;
    for (const spelling of this.slots) {
      if (spelling < 0) continue;
      let slot = this.spellings.values[spelling + Spelling.hash] & mask;
      while (slots[slot] >= 0) slot = (slot + 1) & mask;
      slots[slot] = spelling;
    }
    this.slots = slots;
  }
}
