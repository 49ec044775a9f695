import { cleanLine, cleanText, type Draft, emptyDraft } from "./draft.ts";
import { appendBlock, BlockKind, makeBlock } from "./page.ts";

const TITLE_LINE = 120;

/** Plain text: blank lines part its paragraphs, and a short first line is its title. */
export function readText(source: string): Draft {
  const draft = emptyDraft("text");
  const text = cleanText(source).trim();
  for (const paragraph of text.split(/\n(?:[ \t]*\n)+/)) {
    if (paragraph !== "") appendBlock(draft.body, makeBlock(BlockKind.paragraph, paragraph.trimEnd()));
  }
  const firstLine = text.slice(0, TITLE_LINE + 1).split("\n", 1)[0];
  if (firstLine.length <= TITLE_LINE) draft.title = cleanLine(firstLine);
  return draft;
}
