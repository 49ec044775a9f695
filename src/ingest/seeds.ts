/** Lists of addresses as people keep them: a browser's bookmark export, or one address a line. */
import { readHtml } from "../page/html/reader.ts";
import { isWeb } from "../url/address.ts";

export function isBookmarks(text: string): boolean {
  return /^\s*<!DOCTYPE NETSCAPE-Bookmark/i.test(text);
}

function linesOf(text: string): string[] {
  return text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"));
}

/** Whether every line is a full web address. */
export function isUrlList(text: string): boolean {
  const lines = linesOf(text);
  return lines.length > 0 && lines.every((line) => /^https?:\/\/\S+$/i.test(line));
}

export function readSeeds(text: string): string[] {
  if (isBookmarks(text))
    return [
      ...new Set(
        readHtml(text)
          .links.map((link) => link.href)
          .filter(isWeb),
      ),
    ];
  // Firefox and Chrome keep their bookmarks as JSON, with each address under "uri" or "url".
  if (/^\s*\{/.test(text)) {
    const urls = new Set<string>();
    JSON.parse(text, (key, value: unknown) => {
      if ((key === "uri" || key === "url") && typeof value === "string" && isWeb(value)) urls.add(value);
      return value;
    });
    return [...urls];
  }
  return [...new Set(linesOf(text))];
}
