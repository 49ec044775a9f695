import { getBOMEncoding } from "@exodus/bytes/encoding.js";
import { messageOf, WormeryError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { toTextDocument } from "../page/documents.ts";
import { chunksOf, type InputFile, type Item } from "./input.ts";

async function* linesOf(blob: Blob): AsyncGenerator<string> {
  const encoding = getBOMEncoding(new Uint8Array(await blob.slice(0, 3).arrayBuffer())) ?? "utf-8";
  let open = "";
  for await (const text of chunksOf(blob.stream().pipeThrough(new TextDecoderStream(encoding, { fatal: true })))) {
    const lines = text.split(/\n|\r(?!\n|$)/);
    lines[0] = open + lines[0];
    open = lines.pop() ?? "";
    if (open.length > LIMITS.replyBytes)
      throw new WormeryError("limit", `A line is over ${LIMITS.replyBytes / 2 ** 20} MiB.`);
    yield* lines;
  }
  yield open;
}

/** JSON Lines of `{ url, title, text }`, read as a stream. */
export async function* readJsonLines({ path, blob }: InputFile): AsyncGenerator<Item> {
  let number = 0;
  for await (const line of linesOf(blob)) {
    number++;
    // Files joined with `cat` carry a byte order mark at each seam, which `trim` removes.
    if (line.trim() === "") continue;
    if (number === 1 && line.trim().startsWith("["))
      throw new WormeryError("argument", "It is a JSON array. Give one object on each line, as `jq -c '.[]'` writes.");
    try {
      const document = toTextDocument(JSON.parse(line.trim()));
      if (document.text === undefined && document.html === undefined)
        throw new WormeryError("argument", "it has neither text nor html");
      yield document;
    } catch (error) {
      yield { name: `${path}, line ${number}`, reason: messageOf(error) };
    }
  }
}
