import { type Block, BlockKind, Cell, SpanKind } from "../page/page.ts";

/** Where on a page a word stands. A posting holds the union for its occurrences; the commonest have the lowest bits. */
export const Zone = {
  code: 1,
  emphasis: 2,
  heading: 4,
  definition: 8,
  title: 16,
  url: 32,
  description: 64,
  keywords: 128,
  alt: 256,
} as const;
export const ZONE_MASKS = 512;
export const NAME_ZONES = Zone.title | Zone.heading | Zone.definition;

const BLOCK_ZONES = new Map<BlockKind, number>([
  [BlockKind.heading, Zone.heading],
  [BlockKind.code, Zone.code],
  [BlockKind.image, Zone.alt],
  [BlockKind.caption, Zone.alt],
  [BlockKind.title, Zone.title],
  [BlockKind.description, Zone.description],
  [BlockKind.keywords, Zone.keywords],
]);

export function zoneOfBlock(block: Block): number {
  return BLOCK_ZONES.get(block.kind) ?? 0;
}

export function zoneOfSpan(kind: SpanKind): number {
  if (kind === SpanKind.code) return Zone.code;
  if (kind === SpanKind.definition) return Zone.definition;
  return kind === SpanKind.emphasis || kind === SpanKind.strong ? Zone.emphasis : 0;
}

const DEFINITION_LENGTH = 120;

function startsWithLink({ spans }: Block): boolean {
  return spans.some((span, n) => n < 3 && span.kind === SpanKind.link && span.from === 0);
}

/** How much of the block's beginning names what it goes on to define; 0 if it defines nothing. */
export function definedLength(block: Block): number {
  const { text, spans, ids } = block;
  if (block.continued) return 0;
  if (block.kind === BlockKind.term) {
    // "Returns:" is a label, and a link is a line of a table of contents.
    if (ids.length === 0 && (text.endsWith(":") || startsWithLink(block))) return 0;
    const parameters = text.indexOf("(", 1);
    return Math.min(parameters < 0 ? text.length : parameters, DEFINITION_LENGTH);
  }
  // Reference tables and lists open each entry with its name, as code.
  const opensEntry = block.cell === Cell.opensRow || block.kind === BlockKind.item || ids.length > 0;
  if (!opensEntry || block.kind === BlockKind.heading || spans.length === 0) return 0;
  const [first] = spans;
  const named = first.kind === SpanKind.code && first.from === 0 && !startsWithLink(block);
  return named ? Math.min(first.to, DEFINITION_LENGTH) : 0;
}

/** Whether what the block defines is only an entry of a list or a table, which nothing can link to. */
export function isEntry(block: Block): boolean {
  return block.ids.length === 0 && block.kind !== BlockKind.term;
}

/** How many words of a heading are its number, as in "8.12." or "Chapter 3.", which is no part of its name. */
export function numberingWords(text: string): number {
  const numbering = /^(?:\p{L}+\s(?=\w+\.\s))?(?:\d+|[A-Z])(?:\.\d+)*\.\s(?=\S)|^\d+(?:\.\d+)+\s(?=\p{Lu})/u.exec(text);
  return numbering ? numbering[0].split(/[\s.]+/).length - 1 : 0;
}

/** The full name of a member that a definition's id gives (`Path.exists`) where its text has only the last part. */
export function qualifiedName(block: Block, defined: number): string {
  if (block.kind !== BlockKind.term) return "";
  const name = block.text.slice(0, defined).trim().split(" ").at(-1) ?? "";
  const id = block.ids.find((candidate) => candidate.endsWith(`.${name}`));
  return id && !name.includes(".") ? id.split(".").slice(-2).join(" ") : "";
}
