/** Which pages satisfy a query's condition. */
import type { Collection } from "./collection.ts";
import { matchFilter } from "./filters.ts";
import { pagesInOrder } from "./order.ts";
import { countOf, emptySet, has, intersect, type PageSet, subtract, unite } from "./pages.ts";
import { type Condition, isEmpty, type Plan, type Word } from "./plan.ts";
import type { QueryTerm } from "./terms.ts";
import { FEW_HITS } from "./weights.ts";

/** The pages that have all of a query's words, and where those are few, the others that have some. */
export interface Matches {
  full: PageSet;
  partial: PageSet;
}

/** `allowed` is what the search's options let through. */
export async function matchPlan(collection: Collection, plan: Plan, allowed: PageSet): Promise<Matches> {
  const clauses = flatten(plan.condition);
  const plain = clauses.flatMap((clause) => (clause.kind === "words" && clause.plain ? clause.words : []));
  const strict = clauses.filter((clause) => clause.kind !== "words" || !clause.plain);
  const partial = emptySet(collection.size);
  if (plan.words.length === 0 && !clauses.some(hasFilter)) return { full: partial, partial };
  const required = await match(collection, { kind: "all", items: strict }, allowed);
  const full = withWords(plain, required);
  if (countOf(full) >= FEW_HITS) return { full, partial };
  if (plain.length < plan.words.length) unite(partial, required);
  for (const word of plain) {
    for (const sign of word.signs) unite(partial, sign.pages);
    if (word.parts.length > 0) unite(partial, withAll(word.parts, required));
  }
  return { full, partial: subtract(intersect(partial, required), full) };
}

function flatten(condition: Condition): Condition[] {
  return condition.kind === "all" ? condition.items.flatMap(flatten) : [condition];
}

function hasFilter(condition: Condition): boolean {
  return condition.kind === "filter" || ("items" in condition && condition.items.some(hasFilter));
}

function withAll(terms: readonly QueryTerm[], among: PageSet): PageSet {
  return terms.reduce((pages, term) => intersect(pages, term.pages), among.slice() as PageSet);
}

/** An identifier that no page has whole is found by its parts. */
function foundByParts(word: Word): boolean {
  return word.parts.length > 0 && word.term.count === 0;
}

function withWords(words: readonly Word[], among: PageSet): PageSet {
  const pages = among.slice();
  for (const word of words) {
    const [first, ...others] = word.signs;
    if (foundByParts(word)) for (const part of word.parts) intersect(pages, part.pages);
    else
      intersect(
        pages,
        others.reduce((any, sign) => unite(any.slice(), sign.pages), first.pages),
      );
  }
  return pages;
}

export function hasWord(word: Word, page: number): boolean {
  const isOnPage = (term: QueryTerm): boolean => has(term.pages, page);
  return foundByParts(word) ? word.parts.every(isOnPage) : word.signs.some(isOnPage);
}

/** Those of `among` that satisfy the condition. `among` is not changed, and may be what is returned. */
async function match(collection: Collection, condition: Condition, among: PageSet): Promise<PageSet> {
  if (isEmpty(condition)) return among;
  switch (condition.kind) {
    case "words":
      return withWords(condition.words, among);
    case "filter":
      return intersect(await matchFilter(collection, condition), among);
    case "not":
      return subtract(among.slice(), await match(collection, condition.item, among));
    case "all": {
      let pages = among;
      for (const item of condition.items) pages = await match(collection, item, pages);
      return pages;
    }
    case "any": {
      const pages = emptySet(collection.size);
      for (const item of condition.items) if (!isEmpty(item)) unite(pages, await match(collection, item, among));
      return pages;
    }
    case "phrase":
      return pagesInOrder(
        collection,
        condition,
        withAll(
          condition.words.map((word) => word.term),
          among,
        ),
      );
    case "near":
      return pagesInOrder(
        collection,
        condition,
        await match(collection, { kind: "all", items: condition.items }, among),
      );
  }
}
