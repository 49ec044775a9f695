/** Web archives: WARC, plain or gzipped, and WACZ, which is a zip of them. */
import { BlobReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-native.js";
import { LimitReader, WARCParser, type WARCRecord } from "warcio";
import { concatBytes } from "../codec/bytes.ts";
import { WormeryError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { typeOfReply } from "../page/formats.ts";
import { targetOf } from "../page/resolver.ts";
import { chunksOf, type InputFile, type Item } from "./input.ts";

export async function* readWarc(name: string, stream: ReadableStream<Uint8Array>): AsyncGenerator<Item> {
  let records = 0;
  let pages = 0;
  for await (const record of new WARCParser(chunksOf(stream))) {
    if (!record.warcType)
      throw new WormeryError(
        "unreadable",
        records === 0 ? "It is not a WARC file." : `It is damaged after record ${records}.`,
      );
    records++;
    const item = await itemOf(name, record);
    // The parser would try for ever to skip the rest of a record that the file cuts short.
    const rest = record._reader;
    if (rest instanceof LimitReader) {
      for await (const _ of rest);
      if (rest.limit > 0) throw new WormeryError("unreadable", `It ends in the middle of record ${records}.`);
    }
    pages += Number(item !== undefined && !("location" in item));
    if (item) yield item;
  }
  if (records === 0) throw new WormeryError("unreadable", "It holds no WARC record.");
  if (pages === 0) yield { name, reason: "None of its records is a page that Wormery reads." };
}

async function itemOf(archive: string, record: WARCRecord): Promise<Item | undefined> {
  const url = targetOf((record.warcTargetURI ?? "").replace(/^<|>$/g, ""))?.url;
  if (
    url === undefined ||
    (record.warcType !== "response" && record.warcType !== "resource") ||
    url.endsWith("/robots.txt")
  )
    return undefined;
  const header = (field: string): string => record.httpHeaders?.headers.get(field) ?? "";
  const status = Number(record.httpHeaders?.statusCode ?? 200);
  if (status >= 300 && status < 400 && header("location") !== "") return { url, location: header("location") };
  const contentType = record.httpHeaders ? header("content-type") : (record.warcContentType ?? "");
  const type = typeOfReply(url, contentType);
  if (status !== 200 || !type) return undefined;

  const name = `${archive}: ${url}`;
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of record.contentReader) {
    size += part.length;
    if (size > LIMITS.replyBytes) return { name, reason: `It is over ${LIMITS.replyBytes / 2 ** 20} MiB.` };
    parts.push(part);
  }
  return {
    url,
    name,
    type,
    contentType,
    bytes: concatBytes(parts),
    modified: Date.parse(header("last-modified")) || 0,
  };
}

export async function* readWacz({ path, blob }: InputFile): AsyncGenerator<Item> {
  const zip = new ZipReader(new BlobReader(blob), { useWebWorkers: false });
  const archives = (await zip.getEntries()).filter((entry) => /\.warc(?:\.gz)?$/i.test(entry.filename));
  if (archives.length === 0) throw new WormeryError("unreadable", "It holds no WARC file.");
  for (const entry of archives) {
    if (entry.directory) continue;
    const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
    const unzipped = entry.getData(writable);
    // If reading stops early, its error is the one to report.
    unzipped.catch(() => {});
    yield* readWarc(`${path}: ${entry.filename}`, readable);
    await unzipped;
  }
}
