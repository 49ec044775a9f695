import { messageOf } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { typeOfFile } from "../page/formats.ts";
import type { InputFile, Item } from "./input.ts";
import { JSON_LINES, WACZ, WARC } from "./kinds.ts";
import { readJsonLines } from "./lines.ts";

/** The URL of a file, such that the relative links between files resolve. */
function urlOfFile(path: string, baseUrl: string): string {
  const escaped = path.replace(/[%#?\\]/g, encodeURIComponent);
  return new URL(`./${escaped}`, baseUrl.endsWith("/") ? baseUrl : `${baseUrl}/`).href;
}

/** The pages in the user's files. A file that cannot be read gives a problem, and the rest go on. */
export async function* readFiles(files: Iterable<InputFile>, baseUrl: string): AsyncGenerator<Item> {
  for (const file of files) {
    try {
      yield* await itemsOf(file, baseUrl);
    } catch (error) {
      yield { name: file.path, reason: messageOf(error) };
    }
  }
}

async function itemsOf(file: InputFile, baseUrl: string): Promise<AsyncIterable<Item> | Item[]> {
  const { path: name, blob, modified } = file;
  if (JSON_LINES.test(name)) return readJsonLines(file);
  if (WARC.test(name)) return (await import("./archives.ts")).readWarc(name, blob.stream());
  if (WACZ.test(name)) return (await import("./archives.ts")).readWacz(file);
  const type = typeOfFile(name);
  if (!type)
    return [
      { name, reason: "Wormery reads HTML, Markdown, text, PDF, WARC, WACZ and JSON Lines, and this is none of them." },
    ];
  if (blob.size > LIMITS.replyBytes) return [{ name, reason: `It is over ${LIMITS.replyBytes / 2 ** 20} MiB.` }];
  return [
    {
      url: urlOfFile(name, baseUrl),
      name,
      type,
      modified,
      contentType: "",
      bytes: new Uint8Array(await blob.arrayBuffer()),
    },
  ];
}
