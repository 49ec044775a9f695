import type { Document } from "../page/documents.ts";

/** One of the user's files. */
export interface InputFile {
  /** With forward slashes, from the folder that the user chose. */
  path: string;
  blob: Blob;
  /** Milliseconds since 1970, or 0. */
  modified: number;
}

/** A file, a line or a record that was left out, and why. */
export interface Problem {
  name: string;
  reason: string;
}

export interface Redirect {
  url: string;
  location: string;
}

export type Item = Document | Problem | Redirect;

/** Older Safari cannot iterate a stream. */
export async function* chunksOf<T>(stream: ReadableStream<T>): AsyncGenerator<T> {
  const reader = stream.getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    await reader.cancel().catch(() => {});
  }
}
