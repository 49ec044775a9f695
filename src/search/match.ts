/** Which pages satisfy a query's condition. */
import { IntList } from "../codec/arrays.ts";
import type { Collection } from "./collection.ts";
import { matchFilter, type PageSet } from "./filters.ts";
import type { Condition, Plan, Word } from "./plan.ts";
import { has, mergeSorted, positionsOf, type QueryTerm } from "./terms.ts";
import { FEW_HITS } from "./weights.ts";

export const Tier = { none: 0, partial: 1, full: 2 } as const;

/** The `Tier` of each page. `allowed` is what the search's options let through. */
export async function matchPlan(collection: Collection, plan: Plan, allowed: PageSet): Promise<Uint8Array> {
  const clauses = flatten(plan.condition);
  const plain = clauses.flatMap((clause) => (clause.kind === "words" && clause.plain ? clause.words : []));
  const strict = clauses.filter((clause) => clause.kind !== "words" || !clause.plain);
  const tiers = new Uint8Array(collection.size);
  if (plan.words.length === 0 && !clauses.some(hasFilter)) return tiers;

  const matcher = new Matcher(collection);
  const required = await matcher.match({ kind: "all", items: strict }, allowed);
  const full = plain.reduce((pages, word) => withWord(word, pages), required);
  let count = 0;
  for (let page = 0; page < tiers.length; page++) {
    tiers[page] = full[page] * Tier.full;
    count += full[page];
  }
  if (count >= FEW_HITS) return tiers;

  const hasStrictWords = plain.length < plan.words.length;
  const partial = hasStrictWords ? required : new Uint8Array(collection.size);
  if (!hasStrictWords) {
    for (const word of plain) {
      for (const sign of word.signs) for (const page of sign.pages) partial[page] = required[page];
      if (word.parts.length > 0) unite(partial, withAll(word.parts, required));
    }
  }
  for (let page = 0; page < tiers.length; page++) tiers[page] ||= partial[page];
  return tiers;
}

function flatten(condition: Condition): Condition[] {
  return condition.kind === "all" ? condition.items.flatMap(flatten) : [condition];
}

function hasFilter(condition: Condition): boolean {
  return condition.kind === "filter" || ("items" in condition && condition.items.some(hasFilter));
}

/** Text with no words in it, such as a lone sign, asks for nothing. */
function isEmpty(condition: Condition): boolean {
  if ("words" in condition) return condition.words.length === 0;
  if ("items" in condition) return condition.items.every(isEmpty);
  return condition.kind === "not" && isEmpty(condition.item);
}

function withAny(terms: readonly QueryTerm[], among: PageSet): PageSet {
  const found = new Uint8Array(among.length);
  for (const { pages } of terms) for (let i = 0; i < pages.length; i++) found[pages[i]] = among[pages[i]];
  return found;
}

function withAll(terms: readonly QueryTerm[], among: PageSet): PageSet {
  return terms.reduce((pages, term) => withAny([term], pages), among);
}

/** An identifier that no page has whole is found by its parts. */
function foundByParts(word: Word): boolean {
  return word.parts.length > 0 && word.term.pages.length === 0;
}

function withWord(word: Word, among: PageSet): PageSet {
  return foundByParts(word) ? withAll(word.parts, among) : withAny(word.signs, among);
}

export function hasWord(word: Word, page: number): boolean {
  return foundByParts(word) ? word.parts.every((part) => has(part, page)) : word.signs.some((sign) => has(sign, page));
}

function unite(pages: PageSet, more: PageSet): PageSet {
  for (let page = 0; page < pages.length; page++) pages[page] |= more[page];
  return pages;
}

export function listOf(pages: Uint8Array): number[] {
  const list: number[] = [];
  for (let page = 0; page < pages.length; page++) if (pages[page] !== 0) list.push(page);
  return list;
}

/** Positions are read for this many pages at a time, so that they are short-lived garbage. */
const BATCH = 200;

class Matcher {
  private readonly collection: Collection;

  constructor(collection: Collection) {
    this.collection = collection;
  }

  /** Those of `among` that satisfy the condition. `among` is not changed, and may be what is returned. */
  async match(condition: Condition, among: PageSet): Promise<PageSet> {
    if (isEmpty(condition)) return among;
    switch (condition.kind) {
      case "words":
        return condition.words.reduce((pages, word) => withWord(word, pages), among);
      case "filter":
        return (await matchFilter(this.collection, condition)).map((found, page) => found & among[page]);
      case "not":
        return (await this.match(condition.item, among)).map((found, page) => among[page] & ~found);
      case "all": {
        let pages = among;
        for (const item of condition.items) pages = await this.match(item, pages);
        return pages;
      }
      case "any": {
        const pages = new Uint8Array(among.length);
        for (const item of condition.items) if (!isEmpty(item)) unite(pages, await this.match(item, among));
        return pages;
      }
      case "phrase":
        return this.confirm(
          condition,
          withAll(
            condition.words.map((word) => word.term),
            among,
          ),
        );
      case "near":
        return this.confirm(condition, await this.match({ kind: "all", items: condition.items }, among));
    }
  }

  private async confirm(condition: Condition, candidates: PageSet): Promise<PageSet> {
    const found = new Uint8Array(candidates.length);
    const pages = listOf(candidates);
    for (let from = 0; from < pages.length; from += BATCH) {
      const batch = pages.slice(from, from + BATCH);
      for (const [n, positions] of (await this.occurrences(condition, batch)).entries())
        found[batch[n]] = Number(positions.length > 0);
    }
    return found;
  }

  /** For each page, the positions at which the condition's text ends. */
  private async occurrences(condition: Condition, pages: readonly number[]): Promise<number[][]> {
    if ("words" in condition) {
      const whole = condition.kind === "phrase" && condition.words.length > 1;
      const each = condition.words.map(({ term }) =>
        positionsOf(whole ? term.lists.filter(({ variant }) => !variant.part) : term.lists, pages),
      );
      return combine(await Promise.all(each), pages, (before, after) => beside(before, after, 1, 1));
    }
    if (!("items" in condition)) return pages.map(() => []);
    const operands = condition.items.filter((item) => !isEmpty(item) && item.kind !== "filter" && item.kind !== "not");
    const items = await Promise.all(operands.map((item) => this.occurrences(item, pages)));
    if (condition.kind !== "near") return combine(items, pages, mergeSorted);
    const { distance } = condition;
    if (distance > 0) return combine(items, pages, (before, after) => beside(before, after, -distance, distance));
    const sentences = new IntList();
    const outlines = await Promise.all(pages.map((page) => this.collection.outline(page)));
    return combine(items, pages, (before, after, n) => {
      outlines[n].readSentences(sentences, after.at(-1) ?? 0);
      return sharingSentence(before, after, sentences);
    });
  }
}

function combine(
  items: number[][][],
  pages: readonly number[],
  join: (before: number[], after: number[], n: number) => number[],
): number[][] {
  return pages.map((_, n) =>
    items.length === 0 ? [] : items.map((item) => item[n]).reduce((before, after) => join(before, after, n)),
  );
}

/** Those of `after` that lie from `least` to `most` positions past one of `before`. */
function beside(before: readonly number[], after: readonly number[], least: number, most: number): number[] {
  const found: number[] = [];
  for (let i = 0, next = 0; i < after.length; i++) {
    while (next < before.length && before[next] < after[i] - most) next++;
    if (next < before.length && before[next] <= after[i] - least) found.push(after[i]);
  }
  return found;
}

/** Those of `after` in a sentence that has one of `before`. `sentences` is as `Outline.readSentences` gives it. */
function sharingSentence(before: readonly number[], after: readonly number[], { values, length }: IntList): number[] {
  const found: number[] = [];
  for (let i = 0, next = 0, sentence = 0; i < after.length; i++) {
    while (sentence + 1 < length && values[sentence + 1] >> 1 <= after[i]) sentence++;
    while (next < before.length && before[next] < values[sentence] >> 1) next++;
    if (next < before.length && (sentence + 1 === length || before[next] < values[sentence + 1] >> 1))
      found.push(after[i]);
  }
  return found;
}
