/** Turns a parsed query into terms to score and a condition to match. */
import { getOrMake } from "../codec/maps.ts";
import { WormeryError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { Zone } from "../segment/zones.ts";
import { fold, formOf, partsOf } from "../text/forms.ts";
import { type Token, TokenKind, takesPosition, tokensOf } from "../text/scanner.ts";
import { type Lists, readLists } from "./lists.ts";
import { formsOf, formsStarting, type Variant } from "./lookup.ts";
import type { FilterNode, QueryNode, TextNode } from "./query.ts";
import type { Model, QueryTerm } from "./terms.ts";

/** One position of the query: a word, or a character of unspaced text. */
export interface Word {
  /** As it was typed. */
  text: string;
  term: QueryTerm;
  /** Any of these on a page means that it has the word. */
  signs: QueryTerm[];
  /** The parts of an identifier; a page with them all has the word in part. */
  parts: QueryTerm[];
  isCharacter: boolean;
}

export type Condition =
  | FilterNode
  /** `plain` words may be missing from a partial match. */
  | { kind: "words"; words: Word[]; plain: boolean }
  | { kind: "phrase"; words: Word[] }
  | { kind: "all" | "any"; items: Condition[] }
  | { kind: "near"; items: Condition[]; distance: number }
  | { kind: "not"; item: Condition };

/** Text with no words in it, such as a lone sign, asks for nothing. */
export function isEmpty(condition: Condition): boolean {
  if ("words" in condition) return condition.words.length === 0;
  if ("items" in condition) return condition.items.every(isEmpty);
  return condition.kind === "not" && isEmpty(condition.item);
}

export interface Plan {
  condition: Condition;
  /** The words that a hit should have, in the order typed. */
  words: Word[];
  /** All that adds to a score. */
  terms: QueryTerm[];
  /** No page has the last word, so it stands for the words that it begins. */
  completed: boolean;
}

/** While typing, an unfinished word stands for this many of the words that it begins. */
const COMPLETIONS = 40;

/** With a `zone`, every word must stand in it. */
export async function planQuery(model: Model, query: QueryNode, typing: boolean, zone: number): Promise<Plan> {
  const planner = new Planner(model, typing, zone);
  const { condition, words, terms } = await planner.plan(query);
  return { condition, words, terms: [...new Set(terms)], completed: planner.completed };
}

type Part = Omit<Plan, "completed">;

function joined(parts: readonly Part[], condition: Condition): Part {
  return { condition, words: parts.flatMap((part) => part.words), terms: parts.flatMap((part) => part.terms) };
}

class Planner {
  completed = false;
  private readonly model: Model;
  private readonly typing: boolean;
  private readonly zone: number;
  private readonly lists = new Map<string, Promise<Lists[]>>();
  private readonly terms = new Map<string, QueryTerm>();
  private readonly distinct = new Set<string>();

  constructor(model: Model, typing: boolean, zone: number) {
    this.zone = zone;
    this.model = model;
    this.typing = typing;
  }

  async plan(node: QueryNode): Promise<Part> {
    switch (node.kind) {
      case "filter":
        return joined([], node);
      case "text":
        return this.text(node);
      case "not": {
        if (node.flag && (await this.isFlag(node.flag))) return this.text(node.flag);
        return joined([], { kind: "not", item: (await this.plan(node.item)).condition });
      }
      case "phrase": {
        const phrase = await Promise.all(node.items.map((item) => this.text(item)));
        return joined(phrase, { kind: "phrase", words: phrase.flatMap((part) => part.words) });
      }
      default: {
        const parts = await Promise.all(node.items.map((item) => this.plan(item)));
        return joined(parts, { ...node, items: parts.map((part) => part.condition) });
      }
    }
  }

  private async isFlag({ text }: TextNode): Promise<boolean> {
    const flag = tokensOf(text).find(
      (token) => token.kind === TokenKind.chain && token.from === 0 && token.to === text.length,
    );
    return flag !== undefined && this.term(text, await this.formsOf(formOf(text)), 0).count > 0;
  }

  private async text(node: TextNode): Promise<Part> {
    const { weights } = this.model;
    const tokens = tokensOf(node.text);
    const own = tokens.filter((token) => takesPosition(token.kind));
    const zone = node.inTitle ? Zone.title : this.zone;
    const implied = tokens
      .filter((token) => !takesPosition(token.kind))
      .map(async (token) => {
        const importance = token.kind === TokenKind.pair ? weights.pair : weights.chain;
        return { token, term: this.term(token.text, await this.formsOf(formOf(token.text)), importance, zone) };
      });
    const planned = own.map((token) => this.word(token, node, token.to === node.text.length));
    const [joins, parts] = await Promise.all([Promise.all(implied), Promise.all(planned)]);

    // A character of a longer run counts as found only beside one of its neighbours.
    const pairs = new Map(
      joins.filter(({ token }) => token.kind === TokenKind.pair).map(({ token, term }) => [token.position, term]),
    );
    const words = parts.map(({ word }, n) => {
      const beside = [pairs.get(n - 1), pairs.get(n)].filter((pair) => pair !== undefined);
      return beside.length > 0 ? { ...word, signs: beside } : word;
    });
    const terms = [...parts.flatMap((part) => part.terms), ...joins.map(({ term }) => term)];
    return { condition: { kind: "words", words, plain: !node.exact && !node.inTitle }, words, terms };
  }

  private async word(token: Token, node: TextNode, atEnd: boolean): Promise<{ word: Word; terms: QueryTerm[] }> {
    const { weights } = this.model;
    const form = formOf(token.text);
    const zone = node.inTitle ? Zone.title : this.zone;
    const isCharacter = token.kind === TokenKind.character;
    if (!isCharacter && this.distinct.add(form).size > LIMITS.queryWords) {
      throw new WormeryError("limit", `The query has more than ${LIMITS.queryWords} different words.`);
    }
    const single = (term: QueryTerm): { word: Word; terms: QueryTerm[] } => ({
      word: { text: token.text, term, signs: [term], parts: [], isCharacter },
      terms: [term],
    });
    if (isCharacter) return single(this.term(token.text, await this.formsOf(form), weights.character, zone));
    if (node.prefix && atEnd)
      return single(this.term(`${token.text}*`, await this.starting(form, LIMITS.prefixForms), 1, zone));

    const partForms = node.exact ? [] : partsOf(token.text);
    const [lists, ...partLists] = await Promise.all([form, ...partForms].map((each) => this.formsOf(each)));
    if (node.exact) {
      const same = lists.filter(({ variant }) => !variant.part && fold(variant.form) === fold(form));
      return single(this.term(`!${token.text}`, same, 1, zone));
    }
    const term = this.term(token.text, lists, 1, zone);
    const known = term.count > 0;
    const { word, terms } = single(term);
    if (atEnd && node.last && (this.typing || !known)) {
      const longer = await this.starting(form, COMPLETIONS);
      const completion = this.term(
        `${token.text}…`,
        longer.filter(({ variant }) => !lists.some((own) => own.variant.key === variant.key)),
        known ? weights.completion : 1,
        zone,
      );
      if (!known && completion.count > 0) {
        this.completed = true;
        return single(completion);
      }
      word.signs.push(completion);
      terms.push(completion);
    }
    terms.push(
      this.term(
        `=${token.text}`,
        lists.filter(({ variant }) => !variant.part && variant.form === form),
        weights.exactForm,
        zone,
      ),
    );
    word.parts = partForms.map((part, n) =>
      this.term(part, partLists[n], (known ? weights.identifierParts : 1) / partForms.length, zone),
    );
    return { word, terms: [...terms, ...word.parts] };
  }

  private formsOf(form: string): Promise<Lists[]> {
    return this.read(form, () => formsOf(this.model.collection, form));
  }

  private starting(prefix: string, most: number): Promise<Lists[]> {
    return this.read(`${prefix}*${most}`, () => formsStarting(this.model.collection, prefix, most));
  }

  private read(key: string, find: () => Promise<Variant[]>): Promise<Lists[]> {
    const { recentLists } = this.model;
    return getOrMake(this.lists, key, async () => {
      const lists = recentLists.get(key) ?? (await readLists(await find()));
      return recentLists.keep(key, lists, sizeOf(lists));
    });
  }

  /** A word that the query repeats is one term. */
  private term(text: string, lists: readonly Lists[], importance: number, zone = 0): QueryTerm {
    return getOrMake(this.terms, `${formOf(text)} ${importance} ${zone}`, () =>
      this.model.term(text, lists, importance, zone),
    );
  }
}

/** In postings, with some for what each list costs however short it is. */
function sizeOf(lists: readonly Lists[]): number {
  return lists.reduce((sum, { variant }) => sum + variant.count + 50, 200);
}
