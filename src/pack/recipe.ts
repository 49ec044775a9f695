/** A recipe lists sites and their rules, with no pages: a few lines of JSON from which anyone can crawl the same. */
import * as v from "valibot";
import { DEFAULT_RULES, Rules, type Site } from "../catalog/site.ts";
import { messageOf, WormeryError } from "../errors.ts";

const Recipe = v.object({
  wormeryRecipe: v.literal(1),
  sites: v.array(
    v.object({
      name: v.optional(v.string()),
      rules: v.object({ ...v.partial(Rules).entries, seeds: v.pipe(Rules.entries.seeds, v.minLength(1)) }),
    }),
  ),
});

export function writeRecipe(sites: readonly Site[]): string {
  const crawled = sites.filter((site) => site.kind === "crawled");
  return `${JSON.stringify({ wormeryRecipe: 1, sites: crawled.map(({ name, rules }) => ({ name, rules: { ...rules, pace: undefined } })) }, null, 2)}\n`;
}

export function isRecipe(text: string): boolean {
  return /^\s*\{/.test(text) && text.includes('"wormeryRecipe"');
}

export function readRecipe(text: string): { name: string; rules: Rules }[] {
  try {
    return v.parse(Recipe, JSON.parse(text)).sites.map(({ name, rules }) => ({
      name: name ?? rules.seeds[0],
      rules: { ...DEFAULT_RULES, ...rules, pace: "polite" },
    }));
  } catch (error) {
    const where = v.isValiError(error) ? `${v.getDotPath(error.issues[0])}: ` : "";
    throw new WormeryError("argument", `The recipe cannot be read: ${where}${messageOf(error)}`);
  }
}
