/** Arguments are checked here, at the boundary, and trusted inside. */
import * as v from "valibot";
import { Rules } from "../catalog/site.ts";
import { WormeryError } from "../errors.ts";
import { Count } from "../storage/sections.ts";

export function checked<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  what: string,
): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  throw new WormeryError("argument", `Bad ${v.getDotPath(parsed.issues[0]) ?? what}: ${parsed.issues[0].message}.`);
}

export const RuleChanges = v.partial(Rules);

export const CrawlOptions = v.object({
  ...RuleChanges.entries,
  /** Addresses as a user types them. */
  seeds: v.pipe(v.array(v.string()), v.minLength(1, "give at least one address")),
  /** For a site that is already there. Unless given: "all", or "due" if its last crawl was left unfinished. */
  refresh: v.optional(v.picklist(["due", "quick", "all"])),
});
export type CrawlOptions = v.InferInput<typeof CrawlOptions>;

const Flag = v.optional(v.boolean());

export const SearchArguments = v.looseObject({
  limit: v.optional(Count),
  offset: v.optional(Count),
  snippets: Flag,
  within: v.optional(v.array(v.string())),
  sites: v.optional(v.array(v.string())),
  language: v.optional(v.string()),
  type: v.optional(v.string()),
  sort: v.optional(v.picklist(["relevance", "date"])),
  group: v.optional(v.pipe(v.array(v.picklist(["site", "folder", "language"])), v.maxLength(3))),
});

/** Leaves out the fields that are undefined, so that they do not hide a default. */
export function defined<T extends object>(fields: T): Partial<T> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<T>;
}
