import { Marked } from "marked";
import { tally } from "../codec/maps.ts";
import { WormeryError } from "../errors.ts";
import { cleanLine, cleanText, type Draft } from "./draft.ts";
import { readHtml } from "./html/reader.ts";
import { BlockKind, dayOf } from "./page.ts";

const marked = new Marked({ gfm: true, async: false });

function toHtml(markdown: string): string {
  try {
    return marked.parse(markdown, { async: false });
  } catch (error) {
    throw error instanceof RangeError ? new WormeryError("limit", "Its quotes or lists are nested too deeply.") : error;
  }
}

/** Markdown, with the title, description and date of its front matter and the heading ids that GitHub gives. */
export function readMarkdown(source: string): Draft {
  const text = cleanText(source).replace(/^\s*\n/, "");
  const matter = /^---[ \t]*\n([^]{0,10000}?)\n---[ \t]*(?:\n|$)/.exec(text);
  const field = (name: string): string =>
    cleanLine(new RegExp(`^${name}:(.*)`, "mi").exec(matter?.[1] ?? "")?.[1] ?? "").replace(/^(["'])(.*)\1$/, "$2");

  const html = toHtml(text.slice(matter?.[0].length));
  const draft = readHtml(`<main>${html}</main>`, "markdown");
  draft.title = field("title");
  draft.description = field("description");
  draft.day = dayOf(field("date"));

  const used = new Map<string, number>();
  for (const block of draft.body) {
    if (block.kind !== BlockKind.heading) continue;
    const slug = block.text
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-");
    block.ids.unshift(used.has(slug) ? `${slug}-${used.get(slug)}` : slug);
    tally(used, slug);
  }
  return draft;
}
