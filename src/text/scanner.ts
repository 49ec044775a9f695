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
export const TOKEN_SIZE = 5;
export const Field = { kind: 0, from: 1, to: 2, position: 3, hash: 4 } as const;

const UNKNOWN = 0;
const OTHER = 1;
const LETTER = 2;
const UNSPACED = 3;
/** Marks and invisible joiners, which continue a token and never start one. */
const MARK = 4;
const SURROGATE = 5;

const UNSPACED_SCRIPTS =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const classes = new Uint8Array(0x10000).fill(SURROGATE, 0xd800, 0xe000);

function classify(codePoint: number): number {
  const character = String.fromCodePoint(codePoint);
  if (/\p{M}|\u00ad|\u200c|\u200d|\u2060/u.test(character)) return MARK;
  if (!/[\p{L}\p{Nd}\p{Nl}_]/u.test(character) || character === "\u02bc") return OTHER;
  return UNSPACED_SCRIPTS.test(character) ? UNSPACED : LETTER;
}

function classAt(text: string, at: number): number {
  if (at >= text.length) return OTHER;
  const code = text.charCodeAt(at);
  if (classes[code] === UNKNOWN) classes[code] = classify(code);
  if (classes[code] !== SURROGATE) return classes[code];
  // The low half of a pair continues whatever the high half began.
  return code >= 0xdc00 ? MARK : classify(text.codePointAt(at) ?? 0);
}

function isApostrophe(code: number): boolean {
  return code === 0x27 || code === 0x2019 || code === 0x02bc || code === 0x2018;
}

function endsSentence(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  if (code === 0x3002 || code === 0xff01 || code === 0xff1f) return true;
  if (code !== 0x2e && code !== 0x21 && code !== 0x3f && code !== 0x2026) return false;
  if (at + 1 >= text.length || text.charCodeAt(at + 1) > 0x20) return false;
  // A full stop after a lone letter closes an initial or an abbreviation such as "e.g.".
  return code !== 0x2e || at < 2 || classAt(text, at - 1) !== LETTER || classAt(text, at - 2) !== OTHER;
}

function hashOf(text: string, from: number, to: number): number {
  let hash = 0;
  for (let at = from; at < to; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

/** The length of the joint at `at` that leads to another word, or 0. */
function jointAt(text: string, at: number): number {
  if (at + 1 >= text.length) return 0;
  const code = text.charCodeAt(at);
  let length = 0;
  if (code === 0x2e || code === 0x2d) length = 1;
  else if (code === 0x3a && text.charCodeAt(at + 1) === 0x3a) length = 2;
  return length > 0 && classAt(text, at + length) === LETTER ? length : 0;
}

/** Where a chain starts whose first word is at `from`: before one or two dashes if they make it a flag. */
function flagStart(text: string, from: number): number {
  if (from === 0 || text.charCodeAt(from - 1) !== 0x2d || text.charCodeAt(from) <= 0x39) return from;
  const start = from > 1 && text.charCodeAt(from - 2) === 0x2d ? from - 2 : from - 1;
  return start === 0 || /[\s([{|/,"'`=]/.test(text[start - 1]) ? start : from;
}

/** The length of the `++` or `#` that belongs to a name such as C++ or F#, or 0. */
function signLength(text: string, from: number, to: number): number {
  if (text.startsWith("++", to)) return to - from <= 8 ? 2 : 0;
  return to - from === 1 && classAt(text, to + 1) !== LETTER && text[to] === "#" ? 1 : 0;
}

/** Reuses its buffers: the results of one `scan` last until the next. */
export class Scanner {
  readonly tokens = new IntList();
  /** The positions at which a second or later sentence starts. */
  readonly sentences = new IntList();
  /** The number of positions in the text. */
  length = 0;

  scan(text: string): void {
    this.tokens.length = 0;
    this.sentences.length = 0;
    this.length = 0;
    let ended = false;
    let at = 0;
    while (at < text.length) {
      if (text.charCodeAt(at) === 0x20) {
        at++;
        continue;
      }
      const kind = classAt(text, at);
      if (kind !== LETTER && kind !== UNSPACED) {
        ended ||= endsSentence(text, at);
        at++;
        continue;
      }
      if (ended && this.length > 0) this.sentences.push(this.length);
      ended = false;
      at = kind === LETTER ? this.chain(text, at) : this.unspaced(text, at);
    }
  }

  private chain(text: string, start: number): number {
    const position = this.length;
    let at = this.word(text, start);
    for (let joint = jointAt(text, at); joint > 0; joint = jointAt(text, at)) at = this.word(text, at + joint);
    const from = flagStart(text, start);
    if ((from < start || this.length > position + 1) && at - from <= LIMITS.wordLength) {
      this.emit(TokenKind.chain, from, at, position, hashOf(text, from, at));
    }
    return at;
  }

  private word(text: string, from: number): number {
    let at = from;
    let hash = 0;
    let code = 0;
    for (; at < text.length; at++) {
      code = text.charCodeAt(at);
      if (classes[code] !== LETTER) {
        if (code === 0x20) break;
        const kind = classAt(text, at);
        if (kind !== LETTER && kind !== MARK && !(isApostrophe(code) && classAt(text, at + 1) === LETTER)) break;
      }
      hash = Math.imul(hash ^ code, 0x01000193);
    }
    const end = code === 0x2b || code === 0x23 ? at + signLength(text, from, at) : at;
    const to = Math.min(end, from + LIMITS.wordLength);
    this.emit(TokenKind.word, from, to, this.length++, to === at ? hash : hashOf(text, from, to));
    return end;
  }

  private unspaced(text: string, start: number): number {
    let previous = -1;
    let at = start;
    do {
      const from = at++;
      while (at - from < 8 && classAt(text, at) === MARK) at++;
      if (previous >= 0) this.emit(TokenKind.pair, previous, at, this.length - 1, hashOf(text, previous, at));
      this.emit(TokenKind.character, from, at, this.length++, hashOf(text, from, at));
      previous = from;
    } while (classAt(text, at) === UNSPACED);
    return at;
  }

  private emit(kind: TokenKind, from: number, to: number, position: number, hash: number): void {
    const { tokens } = this;
    tokens.reserve(TOKEN_SIZE);
    const { values, length } = tokens;
    values[length + Field.kind] = kind;
    values[length + Field.from] = from;
    values[length + Field.to] = to;
    values[length + Field.position] = position;
    values[length + Field.hash] = hash;
    tokens.length = length + TOKEN_SIZE;
  }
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
