import type { Site } from "./site.ts";

/** Whether a site's schedule calls for a refresh. It has no imports to run, so the app's main thread can ask too. */
export function isDue(site: Pick<Site, "state" | "imported" | "dueAt">, now: number): boolean {
  return site.state === "done" && !site.imported && site.dueAt > 0 && site.dueAt <= now;
}
