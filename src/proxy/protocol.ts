/**
 * One WebSocket carries any number of requests at once.
 *
 *   request  a text frame: a JSON list of FetchRequests, each with an id
 *   answer   a binary frame: u32 length of the head, the head as JSON, then the body as a Zstandard frame
 *   head     the id, and either status, headers and ms, or failure and message
 */
import * as v from "valibot";
import { fromUtf8, toUtf8, viewOf } from "../codec/bytes.ts";
import { compress, decompress } from "../codec/compression.ts";
import { FAILURE_CAUSES, type Failure, isFailure, type Reply } from "../crawl/fetcher.ts";
import { LIMITS } from "../limits.ts";

export const PROXY_PATH = "/proxy";
export const REQUESTS_PER_FRAME = 8;
/** A frame of requests is far smaller; the socket refuses a larger one unread. */
export const REQUEST_BYTES = REQUESTS_PER_FRAME * 16 * 1024;

/** A browser copies each frame through two processes, which costs more than compressing it does. */
const QUICKEST = -1;

const Line = v.pipe(v.string(), v.maxLength(LIMITS.urlLength));
const ProxyRequest = v.object({
  id: v.number(),
  method: v.optional(v.picklist(["GET", "HEAD"])),
  url: Line,
  etag: v.optional(Line),
  lastModified: v.optional(Line),
  wants: v.picklist(["text", "image"]),
  /** For the User-Agent. */
  contact: v.optional(Line),
});
export type ProxyRequest = v.InferOutput<typeof ProxyRequest>;

const Requests = v.pipe(v.array(ProxyRequest), v.nonEmpty(), v.maxLength(REQUESTS_PER_FRAME));

const Head = v.union([
  v.object({ id: v.number(), status: v.number(), headers: v.record(v.string(), v.string()), ms: v.number() }),
  v.object({ id: v.number(), failure: v.picklist(FAILURE_CAUSES), message: v.string() }),
]);

function parsed<Schema extends v.GenericSchema>(schema: Schema, json: string): v.InferOutput<Schema> | undefined {
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), json);
  return result.success ? result.output : undefined;
}

/** Undefined for anything but well-formed requests. */
export function decodeRequests(frame: string): ProxyRequest[] | undefined {
  return parsed(Requests, frame);
}

export function encodeAnswer(id: number, answer: Reply | Failure): Uint8Array {
  const head = toUtf8(JSON.stringify({ ...answer, id, body: undefined }));
  const body = isFailure(answer) ? new Uint8Array() : compress(answer.body, QUICKEST);
  const frame = new Uint8Array(4 + head.length + body.length);
  viewOf(frame).setUint32(0, head.length, true);
  frame.set(head, 4);
  frame.set(body, 4 + head.length);
  return frame;
}

/** Undefined for anything but a well-formed answer. */
export function decodeAnswer(frame: Uint8Array): { id: number; answer: Reply | Failure } | undefined {
  if (frame.length < 4) return undefined;
  const end = 4 + viewOf(frame).getUint32(0, true);
  const head = end <= frame.length ? parsed(Head, fromUtf8(frame.subarray(4, end))) : undefined;
  if (!head) return undefined;
  const { id, ...answer } = head;
  try {
    return { id, answer: "failure" in answer ? answer : { ...answer, body: decompress(frame.subarray(end)) } };
  } catch {
    return undefined;
  }
}
