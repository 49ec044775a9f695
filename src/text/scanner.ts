/**
 * The one tokenizer, for pages, queries and highlights. It finds tokens and does not normalise them.
 *
 *   word       letters, digits and underscores, with inner apostrophes and a closing `++` or `#`
 *   chain      words joined by `.`, `::` or `-`, or a flag with its dashes; it stands at its first word
 *   character  one character of a script that is written without spaces
 *   pair       two such characters; it stands at the first
 *
 * Each word and each character takes one position.
 */
import { IntList } from "../codec/arrays.ts";
import { LIMITS } from "../limits.ts";

export const TokenKind = { word: 0, character: 1, chain: 2, pair: 3 } as const;
export type TokenKind = (typeof TokenKind)[keyof typeof TokenKind];

/** A token is `TOKEN_SIZE` integers in `Scanner.tokens`. */
export const TOKEN_SIZE = 6;
/** `hash` is the same everywhere. `check` is a second hash, seeded anew on each thread, so no page can aim at a collision. */
export const Field = { kind: 0, from: 1, to: 2, position: 3, hash: 4, check: 5 } as const;

const UNKNOWN = 0;
const OTHER = 1;
const LETTER = 2;
const UNSPACED = 3;
/** Marks and invisible joiners, which continue a token and never start one. */
const MARK = 4;
const SURROGATE = 5;

export const UNSPACED_SCRIPTS =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const classes = new Uint8Array(0x10000).fill(SURROGATE, 0xd800, 0xe000);

function classify(codePoint: number): number {
  const character = String.fromCodePoint(codePoint);
  if (/\p{M}|\u00ad|\u200c|\u200d|\u2060/u.test(character)) return MARK;
  if (!/[\p{L}\p{Nd}\p{Nl}_]/u.test(character) || character === "\u02bc") return OTHER;
  return UNSPACED_SCRIPTS.test(character) ? UNSPACED : LETTER;
}

function classAt(codes: Uint16Array, at: number): number {
  const code = codes[at];
  if (classes[code] === UNKNOWN) classes[code] = classify(code);
  if (classes[code] !== SURROGATE) return classes[code];
  // The low half of a pair continues whatever the high half began.
  return code >= 0xdc00 ? MARK : classify(0x10000 + ((code - 0xd800) << 10) + (codes[at + 1] & 0x3ff));
}

function surelyEndsWord(code: number): boolean {
  return (
    classes[code] === OTHER &&
    !isApostrophe(code) &&
    code !== 0x2e &&
    code !== 0x2d &&
    code !== 0x3a &&
    code !== 0x2b &&
    code !== 0x23
  );
}

function isApostrophe(code: number): boolean {
  return code === 0x27 || code === 0x2019 || code === 0x02bc || code === 0x2018;
}

function endsSentence(codes: Uint16Array, at: number): boolean {
  const code = codes[at];
  if (code === 0x3002 || code === 0xff01 || code === 0xff1f) return true;
  if (code !== 0x2e && code !== 0x21 && code !== 0x3f && code !== 0x2026) return false;
  if (codes[at + 1] > 0x20) return false;
  // A full stop after a lone letter closes an initial or an abbreviation such as "e.g.".
  return code !== 0x2e || at < 2 || classAt(codes, at - 1) !== LETTER || classAt(codes, at - 2) !== OTHER;
}

const CHECK_SEED = (Math.random() * 2 ** 32) | 0;

function nextHash(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

function nextCheck(check: number, code: number): number {
  return Math.imul(((check << 13) | (check >>> 19)) + code, 0x9e3779b1);
}

/** The length of the joint at `at` that leads to another word, or 0. */
function jointAt(codes: Uint16Array, at: number): number {
  const code = codes[at];
  let length = 0;
  if (code === 0x2e || code === 0x2d) length = 1;
  else if (code === 0x3a && codes[at + 1] === 0x3a) length = 2;
  return length > 0 && classAt(codes, at + length) === LETTER ? length : 0;
}

/** Where a chain starts whose first word is at `from`: before one or two dashes if they make it a flag. */
function flagStart(codes: Uint16Array, from: number): number {
  if (from === 0 || codes[from - 1] !== 0x2d || codes[from] <= 0x39) return from;
  const start = from > 1 && codes[from - 2] === 0x2d ? from - 2 : from - 1;
  return start === 0 || /[\s([{|/,"'`=]/.test(String.fromCharCode(codes[start - 1])) ? start : from;
}

/** The length of the `++` or `#` that belongs to a name such as C++ or F#, or 0. */
function signLength(codes: Uint16Array, from: number, to: number): number {
  if (codes[to] === 0x2b && codes[to + 1] === 0x2b) return to - from <= 8 ? 2 : 0;
  return to - from === 1 && classAt(codes, to + 1) !== LETTER && codes[to] === 0x23 ? 1 : 0;
}

const encoder = new TextEncoder();
/** Below this length a loop is cheaper than two native calls. */
const SHORT_TEXT = 100;

/** Reuses its buffers: the results of one `scan` last until the next. */
export class Scanner {
  readonly tokens = new IntList();
  /** The positions at which a second or later sentence starts. */
  readonly sentences = new IntList();
  /** The number of positions in the text. */
  length = 0;

  /** Its length in UTF-8. */
  bytes = 0;
  private narrow = new Uint8Array();
  private codes = new Uint16Array();

  scan(text: string): void {
    const codes = this.codesOf(text);
    this.tokens.length = 0;
    this.sentences.length = 0;
    this.length = 0;
    // No text has more tokens than two for each code unit.
    this.tokens.reserve(text.length * 2 * TOKEN_SIZE);
    const { length } = text;
    let ended = false;
    let at = 0;
    while (at < length) {
      const kind = codes[at] === 0x20 ? OTHER : classAt(codes, at);
      if (kind !== LETTER && kind !== UNSPACED) {
        if (codes[at] !== 0x20) ended ||= endsSentence(codes, at);
        at++;
        continue;
      }
      if (ended && this.length > 0) this.sentences.push(this.length);
      ended = false;
      const next = kind === LETTER ? this.plainWords(codes, at) : this.unspaced(codes, at);
      at = next > at ? next : this.chain(codes, at);
    }
  }

  /** Takes words for as long as they are letters alone, with one space between. Nearly all are. Returns where it stopped. */
  private plainWords(codes: Uint16Array, start: number): number {
    if (start > 0 && codes[start - 1] === 0x2d) return start;
    const { values, length } = this.tokens;
    let size = length;
    let position = this.length;
    let from = start;
    for (let code = codes[from]; classes[code] === LETTER; code = codes[from]) {
      let to = from;
      let hash = 0;
      let check = CHECK_SEED;
      for (; classes[code] === LETTER; code = codes[++to]) {
        hash = nextHash(hash, code);
        check = nextCheck(check, code);
      }
      if ((code !== 0x20 && !surelyEndsWord(code)) || to - from > LIMITS.wordLength) break;
      setToken(values, size, TokenKind.word, from, to, position++, hash >> 1, check >> 1);
      size += TOKEN_SIZE;
      from = code === 0x20 ? to + 1 : to;
    }
    this.tokens.length = size;
    this.length = position;
    return from;
  }

  /** The text's code units, then zeros to look ahead into. Reading a string costs a check of its form for each one. */
  private codesOf(text: string): Uint16Array {
    const { length } = text;
    if (length + 4 > this.codes.length)
      [this.narrow, this.codes] = [new Uint8Array(length * 2 + 256), new Uint16Array(length * 2 + 256)];
    const { codes, narrow } = this;
    let bytes = length;
    if (length >= SHORT_TEXT && !/[\u0080-\uffff]/.test(text))
      codes.set(narrow.subarray(0, encoder.encodeInto(text, narrow).written));
    else {
      for (let at = 0; at < length; at++) {
        const code = text.charCodeAt(at);
        codes[at] = code;
        if (code >= 0x80) bytes += code < 0x800 || (code & 0xf800) === 0xd800 ? 1 : 2;
      }
    }
    codes[length] = codes[length + 1] = codes[length + 2] = 0;
    this.bytes = bytes;
    return codes;
  }

  private chain(codes: Uint16Array, start: number): number {
    const position = this.length;
    let at = this.word(codes, start);
    for (let joint = jointAt(codes, at); joint > 0; joint = jointAt(codes, at)) at = this.word(codes, at + joint);
    const from = flagStart(codes, start);
    if ((from < start || this.length > position + 1) && at - from <= LIMITS.wordLength) {
      this.emit(TokenKind.chain, codes, from, at, position);
    }
    return at;
  }

  private word(codes: Uint16Array, from: number): number {
    let at = from;
    for (; ; at++) {
      const kind = classAt(codes, at);
      if (kind !== LETTER && kind !== MARK && !(isApostrophe(codes[at]) && classAt(codes, at + 1) === LETTER)) break;
    }
    const end = at + signLength(codes, from, at);
    this.emit(TokenKind.word, codes, from, Math.min(end, from + LIMITS.wordLength), this.length++);
    return end;
  }

  private unspaced(codes: Uint16Array, start: number): number {
    let previous = -1;
    let at = start;
    do {
      const from = at++;
      while (at - from < 8 && classAt(codes, at) === MARK) at++;
      if (previous >= 0) this.emit(TokenKind.pair, codes, previous, at, this.length - 1);
      this.emit(TokenKind.character, codes, from, at, this.length++);
      previous = from;
    } while (classAt(codes, at) === UNSPACED);
    return at;
  }

  private emit(kind: TokenKind, codes: Uint16Array, from: number, to: number, position: number): void {
    let hash = 0;
    let check = CHECK_SEED;
    for (let at = from; at < to; at++) {
      hash = nextHash(hash, codes[at]);
      check = nextCheck(check, codes[at]);
    }
    setToken(this.tokens.values, this.tokens.length, kind, from, to, position, hash >> 1, check >> 1);
    this.tokens.length += TOKEN_SIZE;
  }
}

/** The hashes have 31 bits, which is what browsers pass without allocating. */
function setToken(
  tokens: Int32Array,
  at: number,
  kind: TokenKind,
  from: number,
  to: number,
  position: number,
  hash: number,
  check: number,
): void {
  tokens[at + Field.kind] = kind;
  tokens[at + Field.from] = from;
  tokens[at + Field.to] = to;
  tokens[at + Field.position] = position;
  tokens[at + Field.hash] = hash;
  tokens[at + Field.check] = check;
}

export interface Token {
  kind: TokenKind;
  text: string;
  from: number;
  to: number;
  position: number;
}

const shared = new Scanner();

/** The tokens of a short text as objects, for code outside the indexing loop. */
export function tokensOf(text: string): Token[] {
  shared.scan(text);
  const { values, length } = shared.tokens;
  const tokens: Token[] = [];
  for (let at = 0; at < length; at += TOKEN_SIZE) {
    const from = values[at + Field.from];
    const to = values[at + Field.to];
    const kind = values[at + Field.kind] as TokenKind;
    tokens.push({ kind, text: text.slice(from, to), from, to, position: values[at + Field.position] });
  }
  return tokens;
}

/** Whether a token of this kind takes a position of its own. */
export function takesPosition(kind: number): boolean {
  return kind <= TokenKind.character;
}
