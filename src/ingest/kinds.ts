import { typeOfFile } from "../page/formats.ts";

export const WARC = /\.warc(?:\.gz)?$/i;
export const WACZ = /\.wacz$/i;
export const JSON_LINES = /\.(?:jsonl|ndjson)$/i;

export function isIndexable(path: string): boolean {
  return typeOfFile(path) !== undefined || [WARC, WACZ, JSON_LINES].some((pattern) => pattern.test(path));
}
