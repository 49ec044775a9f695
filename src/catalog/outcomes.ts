export const OUTCOMES = [
  "indexed",
  "duplicate",
  "queued",
  "redirect",
  "skipped",
  "failed",
  "list",
  "image",
  "outside",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** What became of a URL, and why. */
export interface PageOutcome {
  url: string;
  outcome: Outcome;
  reason: string;
}
