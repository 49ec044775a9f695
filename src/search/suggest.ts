/** Corrections and completions, all drawn from the words of live pages. */
import { tally } from "../codec/maps.ts";
import { formOf } from "../text/forms.ts";
import { TokenKind, takesPosition, tokensOf } from "../text/scanner.ts";
import { otherLayouts } from "./keyboard.ts";
import { formsOf, formsStarting, type Variant } from "./lookup.ts";
import type { Plan } from "./plan.ts";
import { spellings } from "./spelling.ts";
import { type Model, readLists } from "./terms.ts";

/** A pasted paragraph has many unknown words, and wants no correcting. */
const MOST_UNKNOWN = 3;
const SHORTEST_RETYPED = 3;

async function isLive(model: Model, variants: readonly Variant[]): Promise<boolean> {
  return model.term("", await readLists(variants), 0).pages.length > 0;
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
}

/** The query with each word that no page has replaced by a likely one; undefined if nothing would change. */
export async function suggest(model: Model, query: string, plan: Plan): Promise<Suggestion | undefined> {
  const lacking = plan.words.filter((word) => !word.isCharacter && word.signs.every((sign) => sign.pages.length === 0));
  const unknown = new Set(lacking.map((word) => word.text));
  if (unknown.size === 0) return undefined;
  const pieces = query.split(/(\s+)/);
  const isUnknown = (piece: string): boolean => tokensOf(piece).some((token) => unknown.has(token.text));
  const retyped = await Promise.all(
    pieces.slice(0, 40).map(async (piece) => (isUnknown(piece) ? retype(model, piece) : undefined)),
  );
  const letters = retyped.join("").length;
  let isLayout = true;
  let corrected = 0;
  for (const [n, piece] of pieces.entries()) {
    if (!isUnknown(piece)) continue;
    const other = retyped[n];
    if (other !== undefined && letters >= SHORTEST_RETYPED) pieces[n] = other;
    else if (++corrected > MOST_UNKNOWN) return undefined;
    else {
      pieces[n] = await respell(model, piece, unknown);
      isLayout &&= pieces[n] === piece;
    }
  }
  return pieces.join("") === query ? undefined : { query: pieces.join(""), isLayout };
}

async function retype(model: Model, piece: string): Promise<string | undefined> {
  for (const other of otherLayouts(piece)) if (await isKnown(model, other)) return other;
  return undefined;
}

async function respell(model: Model, piece: string, unknown: ReadonlySet<string>): Promise<string> {
  let text = piece;
  for (const token of tokensOf(piece).toReversed()) {
    if (token.kind !== TokenKind.word || !unknown.has(token.text)) continue;
    for (const word of (await spellings(model.collection, formOf(token.text))).slice(0, 5)) {
      if (!(await isKnown(model, word))) continue;
      text = text.slice(0, token.from) + word + text.slice(token.to);
      break;
    }
  }
  return text;
}

/** The query with its last word finished in the commonest ways. */
export async function complete(model: Model, query: string, limit: number): Promise<string[]> {
  const last = tokensOf(query).findLast((token) => token.kind === TokenKind.word);
  if (last?.to !== query.length) return [];
  const typed = formOf(last.text);
  const variants = (await formsStarting(model.collection, typed, limit * 6)).filter(
    (variant) => variant.form !== typed && !variant.part,
  );
  const counts = new Map<string, number>();
  for (const lists of await readLists(variants))
    tally(counts, lists.variant.form, model.term("", [lists], 0).pages.length);
  const forms = [...counts].filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1]);
  return forms.slice(0, limit).map(([form]) => query.slice(0, last.from) + form);
}
