import type { InputFile } from "../../engine/index.ts";

const pages = import.meta.glob<string>("../../../docs/*.md", { query: "?raw", import: "default", eager: true });

/** Wormery's own manual, to try the app with no network. */
export function manualFiles(): InputFile[] {
  return Object.entries(pages).map(([path, text]) => ({
    path: path.slice(path.lastIndexOf("/") + 1),
    blob: new Blob([text]),
    modified: 0,
  }));
}
