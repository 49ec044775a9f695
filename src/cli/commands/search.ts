import type { Group, GroupKey, Hit, SearchResult, Snippet } from "../../engine/index.ts";
import { WormeryError } from "../../errors.ts";
import { type JsonOption, readTextFile, searching } from "../packs.ts";
import { counted, hasStyles, plain, print, printJson, styled, warn } from "../terminal.ts";

export interface SearchFlags extends JsonOption {
  limit: number;
  offset?: number;
  queries?: string;
  with?: string[];
  sort?: "relevance" | "date";
  group?: GroupKey[];
  snippets: boolean;
  images?: boolean;
  explain?: boolean;
}

export async function search(
  pack: string,
  words: string[],
  { queries: file, with: others = [], json, ...options }: SearchFlags,
): Promise<void> {
  if ((file === undefined) === (words.length === 0))
    throw new WormeryError("argument", "Give either a query or --queries FILE.");
  const queries =
    file === undefined
      ? [words.join(" ")]
      : (await readTextFile(file))
          .split(/\r\n?|\n/)
          .map((line) => line.trim())
          .filter((line) => line !== "");
  await searching([pack, ...others], async (wormery) => {
    for (const query of queries) {
      const result = await wormery.search(query, options);
      for (const { reason } of result.unavailable ?? []) warn(reason);
      if (result.unavailable?.length === others.length + 1) process.exitCode = 1;
      if (json) printJson(result);
      else printResult(file === undefined ? undefined : query, result, options.offset ?? 0);
    }
  });
}

function printResult(
  query: string | undefined,
  { hits, total, suggestion, corrected, completed, groups }: SearchResult,
  offset: number,
): void {
  if (query !== undefined) print(styled("bold", `# ${query}`));
  if (suggestion) print(plain(corrected ? `Showing results for: ${suggestion}` : `Did you mean: ${suggestion}`));
  if (completed) print("No page has the last word; these have words that start with it.");
  if (groups) printGroups(groups, "");
  else for (const [n, hit] of hits.entries()) printHit(hit, `${offset + n + 1}. `, "");
  print(styled("dim", total === 0 ? "No hits." : counted(total, "hit")));
}

function printGroups(groups: readonly Group[], indent: string): void {
  for (const group of groups) {
    print(`${indent}${styled("bold", group.value)} (${group.count})`);
    printGroups(group.groups, `${indent}  `);
    for (const hit of group.hits) printHit(hit, "- ", `${indent}  `);
  }
}

function printHit(hit: Hit, bullet: string, indent: string): void {
  const line = (text: string): void => print(`${indent}${" ".repeat(bullet.length)}${text}`);
  print(
    `${indent}${bullet}${styled("bold", hit.title)}${hit.section && hit.section.heading !== hit.title ? plain(` › ${hit.section.heading}`) : ""}`,
  );
  line(styled("green", hit.url + (hit.section ? `#${encodeURI(hit.section.id)}` : "")));
  if (hit.snippet?.text) line(marked(hit.snippet));
  if (hit.missing) line(styled("dim", `Lacks: ${hit.missing.join(", ")}`));
  for (const image of hit.images ?? []) line(plain(`Image: ${image.url} ${image.text}`));
  for (const version of hit.versions ?? []) line(styled("dim", `Also: ${version.url}`));
  for (const { factor, value, detail = [] } of hit.explanation ?? [])
    line(styled("dim", `${value.toFixed(3).padStart(8)}  ${factor} ${detail.join(" ")}`));
  print();
}

function marked({ text, marks }: Snippet): string {
  const pieces = marks.map(
    ([from, to], n) =>
      plain(text.slice(marks[n - 1]?.[1] ?? 0, from)) +
      (hasStyles ? styled("marked", text.slice(from, to)) : `*${plain(text.slice(from, to))}*`),
  );
  return pieces.join("") + plain(text.slice(marks.at(-1)?.[1] ?? 0));
}
