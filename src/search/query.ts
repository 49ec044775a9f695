/** The query language. Whatever is not an operator is text, so no query fails to parse. */
import { WormeryError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { cleanText } from "../page/draft.ts";

/** What was typed between two spaces: a word, an identifier or a run of characters. */
export interface TextNode {
  kind: "text";
  text: string;
  exact: boolean;
  prefix: boolean;
  inTitle: boolean;
  /** It ends the query, with nothing typed after it. */
  last: boolean;
}

const FILTERS = ["site", "url", "lang", "type", "before", "after"] as const;
export interface FilterNode {
  kind: "filter";
  field: (typeof FILTERS)[number];
  value: string;
}

export type QueryNode =
  | TextNode
  | FilterNode
  | { kind: "phrase"; items: TextNode[] }
  | { kind: "all" | "any"; items: QueryNode[] }
  /** `distance` is the most positions between neighbours, or 0 for the same sentence. */
  | { kind: "near"; items: QueryNode[]; distance: number }
  /** `flag` is the text with its dash, which it is if the index knows it. */
  | { kind: "not"; item: QueryNode; flag?: TextNode };

const QUOTES = '"“”«»„';
const PIECE = new RegExp(`(-?)(?:([a-z]+):)?[${QUOTES}]([^${QUOTES}]*)[${QUOTES}]|[^\\s${QUOTES}]+`, "gi");
const MOST_NESTING = 20;

type Piece = QueryNode | "(" | "-(" | ")" | "OR" | { kind: "join"; distance: number };

export function checkLength(typed: string): void {
  if (typed.length > LIMITS.queryLength) {
    throw new WormeryError("limit", `The query has ${typed.length} characters, and the most is ${LIMITS.queryLength}.`);
  }
}

export function parseQuery(typed: string): QueryNode {
  checkLength(typed);
  const pieces = piecesOf(cleanText(typed)).reverse();
  return parseAll(pieces, 0);
}

function piecesOf(query: string): Piece[] {
  const pieces: Piece[] = [];
  for (const match of query.matchAll(PIECE)) {
    const [whole, minus, field, quoted] = match;
    if (quoted === undefined) pieces.push(...bare(whole, match.index + whole.length === query.length));
    else {
      const name = field?.toLowerCase() ?? "";
      if (name !== "" && name !== "title" && !isFilter(name)) pieces.push(textNode(field, false));
      const items = quoted.split(/\s+/).map((word) => ({ ...textNode(word, false), inTitle: name === "title" }));
      const node: QueryNode = isFilter(name)
        ? { kind: "filter", field: name, value: quoted }
        : { kind: "phrase", items };
      pieces.push(minus ? { kind: "not", item: node } : node);
    }
  }
  return pieces;
}

function isFilter(name: string): name is FilterNode["field"] {
  return FILTERS.some((filter) => filter === name);
}

function bare(text: string, last: boolean): Piece[] {
  if (text === "OR") return ["OR"];
  if (text === "AND") return [];
  if (text === "SENTENCE") return [{ kind: "join", distance: 0 }];
  const near = /^NEAR(?:\/(\d{1,4}))?$/.exec(text);
  if (near) return [{ kind: "join", distance: Math.max(1, Number(near[1] ?? 10)) }];

  const opens = /^(?:-?\()*/.exec(text)?.[0] ?? "";
  let end = text.length;
  // Brackets that the text itself opens, as in `foo()`, are its own.
  let surplus = text.split(")").length - text.slice(opens.length).split("(").length;
  while (surplus-- > 0 && text[end - 1] === ")") end--;
  const core = text.slice(opens.length, end);
  const before = (opens.match(/-?\(/g) ?? []) as Piece[];
  const after = Array.from({ length: text.length - end }, (): Piece => ")");
  return [...before, ...(core === "" ? [] : [operand(core, last && end === text.length)]), ...after];
}

function operand(text: string, last: boolean): QueryNode {
  if (/^-[^-\d]/.test(text)) return { kind: "not", item: operand(text.slice(1), false), flag: textNode(text, last) };
  const [, field = "", value = ""] = /^([a-z]+):([^:].*)$/i.exec(text) ?? [];
  const name = field.toLowerCase();
  if (name === "title") return { ...textNode(value, last), inTitle: true };
  const isUsable = isFilter(name) && (!/before|after/.test(name) || /^\d{4}(?:-\d\d){0,2}$/.test(value));
  return isUsable ? { kind: "filter", field: name, value } : textNode(text, last);
}

function textNode(typed: string, last: boolean): TextNode {
  const exact = /^![\p{L}\d]/u.test(typed);
  const prefix = /[\p{L}\d_]\*$/u.test(typed);
  return {
    kind: "text",
    text: typed.slice(Number(exact), prefix ? -1 : undefined),
    exact,
    prefix,
    inTitle: false,
    last,
  };
}

/** `pieces` is a stack, with the next piece on top. */
function parseAll(pieces: Piece[], depth: number): QueryNode {
  const items: QueryNode[] = [];
  for (let piece = pieces.pop(); piece !== undefined; piece = pieces.pop()) {
    if (piece === ")" && depth > 0) break;
    const left = items.at(-1);
    const joins = piece === "OR" || (typeof piece === "object" && piece.kind === "join");
    const right = parseOne(joins && left ? (pieces.at(-1) === ")" ? undefined : pieces.pop()) : piece, pieces, depth);
    if (!right) continue;
    if (!joins || !left) items.push(right);
    else if (piece === "OR")
      items[items.length - 1] = { kind: "any", items: left.kind === "any" ? [...left.items, right] : [left, right] };
    else if (typeof piece === "object" && piece.kind === "join") {
      const chained = left.kind === "near" && left.distance === piece.distance;
      items[items.length - 1] = {
        kind: "near",
        items: chained ? [...left.items, right] : [left, right],
        distance: piece.distance,
      };
    }
  }
  return { kind: "all", items };
}

function parseOne(piece: Piece | undefined, pieces: Piece[], depth: number): QueryNode | undefined {
  if (piece === "(" || piece === "-(") {
    if (depth >= MOST_NESTING) return undefined;
    const group = parseAll(pieces, depth + 1);
    return piece === "(" ? group : { kind: "not", item: group };
  }
  // With nothing to join, the operator is the word that it spells.
  if (piece === "OR") return textNode(piece, false);
  return piece === undefined || piece === ")" || piece.kind === "join" ? undefined : piece;
}
