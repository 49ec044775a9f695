import type { Endpoint } from "comlink";
import type { PdfText } from "../page/pdf.ts";
import { serve } from "./rpc.ts";

async function extract(bytes: Uint8Array): Promise<PdfText> {
  const { extractText, getDocumentProxy, getMeta } = await import("unpdf");
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    const [{ text }, { info }] = await Promise.all([extractText(pdf), getMeta(pdf, { parseDates: true })]);
    const date: unknown = info.ModDate ?? info.CreationDate;
    return {
      title: typeof info.Title === "string" ? info.Title : "",
      modified: date instanceof Date ? date.getTime() : 0,
      sheets: text,
    };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

export function servePdf(endpoint: Endpoint): void {
  serve(endpoint, async () => ({ extract }));
}
