/** What a worm's thread is made of, on any platform. */
import type { Endpoint } from "comlink";
import type { Fetcher } from "../crawl/fetcher.ts";
import { Worm } from "../crawl/worm.ts";
import { loadCore } from "../engine/setup.ts";
import { WormeryError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { PdfExtractor, PdfText } from "../page/pdf.ts";
import type { BuiltSegment } from "../segment/format.ts";
import { connect, serve } from "./rpc.ts";

export interface Thread {
  endpoint: Endpoint;
  terminate(): void;
}

/** Serves a worm. The bytes of its segments are handed over, not copied. */
export function serveWorm<Settings>(
  endpoint: Endpoint,
  makeFetcher: (settings: Settings) => Fetcher,
  spawnPdf: (settings: Settings) => Thread,
): void {
  const create = async (settings: Settings): Promise<Worm> => {
    await loadCore();
    return new Worm(
      makeFetcher(settings),
      pdfExtractor(() => spawnPdf(settings)),
    );
  };
  serve(endpoint, create, (method, result) => {
    const segment = (
      method === "build"
        ? (result as { segment?: unknown }).segment
        : (method === "flush" || method === "merge") && result
    ) as BuiltSegment | undefined;
    return segment
      ? [segment.docs.bytes, segment.index.bytes, ...segment.stores].flatMap((part) =>
          part instanceof Uint8Array ? [part.buffer as ArrayBuffer] : [],
        )
      : [];
  });
}

/** PDFs are read one at a time on a further thread, which is ended and replaced if one of them takes too long. */
function pdfExtractor(spawn: () => Thread): PdfExtractor {
  let reader: { thread: Thread; extract: PdfExtractor } | undefined;
  let last: Promise<unknown> = Promise.resolve();
  const extract = (bytes: Uint8Array): Promise<PdfText> => {
    if (!reader) {
      const thread = spawn();
      reader = { thread, extract: connect<{ extract: PdfExtractor }>(thread.endpoint).extract };
    }
    const current = reader;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        current.thread.terminate();
        reader = undefined;
        reject(new WormeryError("limit", `The PDF was not read within ${LIMITS.pdfMs / 1000} seconds.`));
      }, LIMITS.pdfMs);
      void current
        .extract(bytes)
        .then(resolve, reject)
        .finally(() => clearTimeout(timer));
    });
  };
  return (bytes) => {
    const text = last.then(() => extract(bytes));
    last = text.catch(() => {});
    return text;
  };
}
