import * as v from "valibot";
import { WormeryError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { parseUrl } from "../url/address.ts";
import { cleanLine, type Draft } from "./draft.ts";
import { readBytes } from "./formats.ts";
import { readHtml } from "./html/reader.ts";
import { dayAt, type PageType } from "./page.ts";
import type { PdfExtractor } from "./pdf.ts";
import { readText } from "./plain.ts";

/** A page that a program hands over. */
export interface TextDocument {
  url: string;
  title?: string;
  text?: string;
  html?: string;
}

/** A page from a file or an archive. */
export interface FileDocument {
  url: string;
  /** Where it came from, for messages. */
  name: string;
  type: PageType;
  bytes: Uint8Array;
  contentType: string;
  /** Milliseconds since 1970, or 0. */
  modified: number;
}

export type Document = TextDocument | FileDocument;

export async function readDocument(document: Document, extractPdf: PdfExtractor): Promise<Draft> {
  if ("bytes" in document) {
    const draft = await readBytes(document.bytes, document.type, document.contentType, extractPdf);
    return { ...draft, day: draft.day || dayAt(document.modified) };
  }
  const title = cleanLine(document.title ?? "");
  if (!document.html) return { ...readText(document.text ?? ""), title };
  const draft = readHtml(document.html);
  return { ...draft, title: title || draft.title };
}

export function sizeOf(document: Document): number {
  // Markup is about three quarters of a page, and what matters here is its text.
  if ("bytes" in document) return document.bytes.length / (document.type === "html" ? 3 : 1);
  return (document.html?.length ?? 0) / 3 + (document.text?.length ?? 0) + 100;
}

const Text = v.nullish(
  v.pipe(v.string(), v.maxLength(LIMITS.replyBytes, `it is over ${LIMITS.replyBytes / 2 ** 20} MiB`)),
);
const Fields = v.object({ url: v.string(), title: Text, text: Text, html: Text }, "it must be an object with a url");

/** Checks a document that comes from outside. */
export function toTextDocument(value: unknown): TextDocument {
  const parsed = v.safeParse(Fields, value);
  if (!parsed.success)
    throw new WormeryError("argument", `${v.getDotPath(parsed.issues[0]) ?? "document"}: ${parsed.issues[0].message}`);
  const { url, title, text, html } = parsed.output;
  const address = parseUrl(url.trim());
  if (!address || url.length > LIMITS.urlLength || /^(?:javascript|data|vbscript|blob):/.test(address.href)) {
    throw new WormeryError(
      "argument",
      `“${url.slice(0, 200)}” is not the address of a page; write it like https://example.org/page`,
    );
  }
  return { url: address.href, title: title ?? undefined, text: text ?? undefined, html: html ?? undefined };
}
