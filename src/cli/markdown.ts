/** Stored pages as Markdown, for readers that are programs. */
import { type Block, BlockKind, Cell } from "../page/page.ts";

/** The blocks from the one with this id to the next heading or term of its rank; undefined if no block has it. */
export function sectionOf(blocks: readonly Block[], id: string): Block[] | undefined {
  const start = blocks.findIndex((block) => block.ids.includes(id));
  if (start < 0) return undefined;
  const first = blocks[start];
  const ends = (block: Block, previous: Block): boolean => {
    if (block.kind === BlockKind.heading) return first.kind !== BlockKind.heading || block.depth <= first.depth;
    return first.kind === BlockKind.term && block.depth <= first.depth && previous.depth > first.depth;
  };
  const end = blocks.findIndex((block, n) => n > start && !block.continued && ends(block, blocks[n - 1]));
  return blocks.slice(start, end < 0 ? undefined : end);
}

export function toMarkdown(blocks: readonly Block[]): string {
  const pieces = blocks.map((block, n) => {
    const { text, depth, kind, cell } = block;
    const isContinued = blocks[n + 1]?.continued === true;
    if (cell !== Cell.none)
      return (block.continued ? "" : ["", "\n\n| ", "\n| ", " | ", " "][cell]) + text.replace(/\s+/g, " ");
    if (kind === BlockKind.code) return `${block.continued ? "" : "\n\n````\n"}${text}${isContinued ? "" : "\n````"}`;
    if (block.continued) return text;
    const indent = "  ".repeat(Math.max(0, Math.min(8, depth - 1)));
    const id = block.ids.length > 0 ? ` {#${block.ids[0]}}` : "";
    if (kind === BlockKind.heading) return `\n\n${"#".repeat(Math.min(6, depth) || 1)} ${text}${id}`;
    if (kind === BlockKind.term) return `\n\n**${text}**${id}`;
    if (kind === BlockKind.item || kind === BlockKind.numberedItem)
      return `\n${indent}${kind === BlockKind.item ? "-" : "1."} ${text}`;
    if (kind === BlockKind.image) return `\n\n[Image: ${text}]`;
    return `\n\n${kind === BlockKind.quote ? "> " : ""}${text}`;
  });
  return pieces.join("").trim();
}
