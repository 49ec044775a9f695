/** The user's own settings. They live in localStorage, apart from the index, so no pack can carry or change them. */
import { effect, type Signal, signal } from "@preact/signals";
import type { Network } from "../../platform/browser/open.ts";

function stored<T>(name: string, fallback: T): Signal<T> {
  const key = `wormery.${name}`;
  const read = (): T => {
    try {
      return (JSON.parse(localStorage.getItem(key) ?? "null") as T | null) ?? fallback;
    } catch {
      return fallback;
    }
  };
  const value = signal(read());
  effect(() => {
    const json = JSON.stringify(value.value);
    if (json !== JSON.stringify(read())) localStorage.setItem(key, json);
  });
  addEventListener("storage", (event) => {
    if (event.key === key) value.value = read();
  });
  return value;
}

export interface SavedSearch {
  query: string;
  /** Pages that changed after this moment have not been matched against it yet. */
  checkedAt: number;
  matches: { url: string; title: string }[];
}

export interface SiteCollection {
  name: string;
  sites: string[];
}

export const theme = stored<"auto" | "light" | "dark">("theme", "auto");
export const language = stored<string>("language", "auto");
export const network = stored<Network>("network", {});
export const blockList = stored<string[]>("blockList", []);
export const collections = stored<SiteCollection[]>("collections", []);
export const savedSearches = stored<SavedSearch[]>("savedSearches", []);
export const notifies = stored("notifies", false);
/** The URLs of packs that are searched where they lie, and of those that have been imported instead. */
export const attachedPacks = stored<string[]>("attachedPacks", []);
export const keptPacks = stored<string[]>("keptPacks", []);
/** Milliseconds since 1970, or 0. */
export const lastLook = stored("lastLook", 0);
export const lastExport = stored("lastExport", 0);
export const unseenChanges = stored("unseenChanges", 0);
