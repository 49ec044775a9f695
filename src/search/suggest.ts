/** Corrections and completions, all drawn from the words of live pages. */
import { tally } from "../codec/maps.ts";
import { fold, formOf } from "../text/forms.ts";
import { TokenKind, takesPosition, tokensOf } from "../text/scanner.ts";
import { otherLayouts } from "./keyboard.ts";
import { readLists } from "./lists.ts";
import { formsOf, formsStarting, type Variant } from "./lookup.ts";
import type { Plan, Word } from "./plan.ts";
import { checkLength } from "./query.ts";
import { slipCost, spellings } from "./spelling.ts";
import type { Model } from "./terms.ts";

/** A pasted paragraph has many unknown words, and wants no correcting. */
const MOST_UNKNOWN = 3;
const SHORTEST_RETYPED = 3;
const MOST_DOUBTED_WORDS = 4;
/** A word found on no more pages than this may be a slip that their authors made too. */
const RARE = 30;
const COMMONER = 3;

async function isLive(model: Model, variants: readonly Variant[]): Promise<boolean> {
  return model.term("", await readLists(variants), 0).count > 0;
}

async function isKnown(model: Model, text: string): Promise<boolean> {
  const words = tokensOf(text).filter((token) => takesPosition(token.kind));
  const known = await Promise.all(
    words.map(async (word) => isLive(model, await formsOf(model.collection, formOf(word.text)))),
  );
  return words.length > 0 && known.every(Boolean);
}

export interface Suggestion {
  query: string;
  /** Only the keyboard layout was wrong. */
  isLayout: boolean;
  /** Every word that it replaces found pages, so it is only ever offered. */
  replacesFound: boolean;
}

/** The query with each word that looks mistyped replaced by a likely one; undefined if nothing would change. */
export async function suggest(
  model: Model,
  query: string,
  plan: Plan,
  typing: boolean,
): Promise<Suggestion | undefined> {
  const words = plan.words.filter(
    (word) => !word.isCharacter && !(typing && word.signs.at(-1)?.text.endsWith("…") && isFound(word)),
  );
  const unknown = new Set(words.filter((word) => !isFound(word)).map((word) => word.text));
  const isShort = plan.words.length <= MOST_DOUBTED_WORDS;
  const doubted = new Map(
    words.filter((word) => !isFound(word) || (isShort && isDoubtful(word))).map((word) => [word.text, word]),
  );
  if (doubted.size === 0) return undefined;
  const pieces = query.split(/(\s+)/);
  const holds = (piece: string, texts: { has(text: string): boolean }): boolean =>
    tokensOf(piece).some((token) => texts.has(token.text));
  const retyped = await Promise.all(
    pieces.slice(0, 40).map(async (piece) => (holds(piece, unknown) ? retype(model, piece) : undefined)),
  );
  const letters = retyped.join("").length;
  let isLayout = true;
  let corrected = 0;
  for (const [n, piece] of pieces.entries()) {
    if (!holds(piece, doubted)) continue;
    const other = retyped[n];
    if (other !== undefined && letters >= SHORTEST_RETYPED) pieces[n] = other;
    else if (++corrected > MOST_UNKNOWN) return undefined;
    else {
      pieces[n] = await respell(model, piece, doubted);
      isLayout &&= pieces[n] === piece;
    }
  }
  return pieces.join("") === query
    ? undefined
    : { query: pieces.join(""), isLayout, replacesFound: unknown.size === 0 };
}

function isFound(word: Word): boolean {
  return word.signs.some((sign) => sign.count > 0);
}

/** No page has the form as typed. A stemmer forgives many slips ("persistant"), and large sites repeat others. */
function isDoubtful({ text, term }: Word): boolean {
  const form = formOf(text);
  return (
    /^[a-z]+$/.test(form) && !/^!|\*$/.test(term.text) && !term.lists.some(({ variant }) => fold(variant.form) === form)
  );
}

async function retype(model: Model, piece: string): Promise<string | undefined> {
  for (const other of otherLayouts(piece)) if (await isKnown(model, other)) return other;
  return undefined;
}

async function respell(model: Model, piece: string, doubted: ReadonlyMap<string, Word>): Promise<string> {
  let text = piece;
  for (const token of tokensOf(piece).toReversed()) {
    const word = token.kind === TokenKind.word && doubted.get(token.text);
    for (const candidate of word ? (await candidatesFor(model, word)).slice(0, 5) : []) {
      if (!(await isKnown(model, candidate))) continue;
      text = text.slice(0, token.from) + candidate + text.slice(token.to);
      break;
    }
  }
  return text;
}

/** A word that found pages gives way only to a far commoner one, or to a form of its own with the same ending. */
async function candidatesFor({ collection }: Model, word: Word): Promise<string[]> {
  const form = formOf(word.text);
  const found = word.term.count;
  const others =
    found > RARE ? [] : (await spellings(collection, form)).filter(({ count }) => count > found * COMMONER);
  const own = word.term.lists.map(({ variant }) => ({
    word: variant.form,
    cost: slipCost(form, variant.form, 1),
    count: variant.count,
  }));
  const slips = own
    .filter(({ word: other, cost }) => cost <= 1 && other.at(-1) === form.at(-1))
    .sort((a, b) => b.count - a.count);
  return [...others, ...slips].map((candidate) => candidate.word);
}

/** The query with its last word finished in the commonest ways. */
export async function complete(model: Model, query: string, limit: number): Promise<string[]> {
  checkLength(query);
  const last = tokensOf(query).findLast((token) => token.kind === TokenKind.word);
  if (last?.to !== query.length) return [];
  const typed = formOf(last.text);
  const variants = (await formsStarting(model.collection, typed, limit * 6)).filter(
    (variant) => variant.form !== typed && !variant.part,
  );
  const counts = new Map<string, number>();
  for (const lists of await readLists(variants)) tally(counts, lists.variant.form, model.term("", [lists], 0).count);
  const forms = [...counts].filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1]);
  return forms.slice(0, limit).map(([form]) => query.slice(0, last.from) + form);
}
