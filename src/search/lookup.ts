/** Finds the terms that a typed word stands for, in every dictionary of a collection. */
import { compareText, IntList } from "../codec/arrays.ts";
import { gather } from "../codec/awaitable.ts";
import { getOrMake } from "../codec/maps.ts";
import { type Entry, POINTER } from "../segment/dictionary.ts";
import { fold } from "../text/forms.ts";
import { languagesFor, stemOf } from "../text/stems.ts";
import { isChainKey, parseTerm, type Term } from "../text/terms.ts";
import type { Collection, LinkShard, Shard } from "./collection.ts";

/** One term, and where its lists are. */
export interface Variant extends Term {
  key: string;
  /** Postings in all its lists, those of deleted pages included. */
  count: number;
  inText: { shard: Shard; entry: Entry }[];
  inLinks: { shard: LinkShard; entry: Entry }[];
}

function variantOf(key: string): Variant {
  const { stem, form, language, part } = parseTerm(key);
  return { stem, form, language, part, key, count: 0, inText: [], inLinks: [] };
}

interface Scan {
  variants: Map<string, Variant>;
  /** The keys that pointers lead to. */
  pointed: Set<string>;
}

async function scan(
  collection: Collection,
  prefixes: Iterable<string>,
  wanted: (key: string, count: number) => boolean,
): Promise<Scan> {
  const found: Scan = { variants: new Map(), pointed: new Set() };
  const take = (entry: Entry): Variant | undefined => {
    if (entry.count === 0) found.pointed.add(entry.key.slice(entry.key.indexOf(POINTER) + 1));
    if (entry.count === 0 || !wanted(entry.key, entry.count)) return undefined;
    const variant = getOrMake(found.variants, entry.key, (key) => variantOf(key));
    variant.count += entry.count;
    return variant;
  };
  await gather([...prefixes], (prefix) =>
    gather<Shard | LinkShard, void>([...collection.shards, ...collection.linkShards], (shard) =>
      shard.dictionary.each(prefix, (entry) => {
        if ("base" in shard) take(entry)?.inText.push({ shard, entry });
        else take(entry)?.inLinks.push({ shard, entry });
      }),
    ),
  );
  return found;
}

/** In one order whatever the segments, so that sums over them come out the same. */
function ordered(variants: Iterable<Variant>): Variant[] {
  return [...variants].sort((a, b) => compareText(a.key, b.key));
}

/** Every form of a word. Queries are too short to tell their language, so each stemmer that the index uses gets its say. */
export async function formsOf(collection: Collection, form: string): Promise<Variant[]> {
  const folded = fold(form);
  const stems = new Map<string, Set<string>>();
  const addStem = (stem: string, language: string): void =>
    void getOrMake(stems, `${stem}\0`, () => new Set()).add(language);
  for (const language of languagesFor(form)) {
    if (!collection.stemmers.has(language) && language !== "en") continue;
    addStem(stemOf(form, language), language);
    if (folded !== form) addStem(stemOf(folded, language), language);
  }
  const wanted = (key: string): boolean => {
    const { stem, language } = parseTerm(key);
    return stems.get(`${stem}\0`)?.has(language) ?? false;
  };
  const first = await scan(collection, [...stems.keys(), folded + POINTER], wanted);
  const further = [...first.pointed].filter((key) => !wanted(key)).map(parseTerm);
  if (further.length === 0) return ordered(first.variants.values());
  for (const { stem, language } of further) addStem(stem, language);
  return ordered((await scan(collection, stems.keys(), wanted)).variants.values());
}

const SHORT_PREFIX = 2;

/** A letter or two begin tens of thousands of words. This finds how common one must be to be worth a closer look. */
async function leastCount({ shards }: Collection, prefix: string, most: number): Promise<number> {
  const counts = new IntList();
  await gather(shards, ({ dictionary }) => dictionary.each(prefix, ({ count }) => counts.push(count)));
  return Math.max(
    1,
    counts
      .view()
      .sort()
      .at(-2 * most * shards.length) ?? 1,
  );
}

/** The `most` commonest words that start with `prefix`. */
export async function formsStarting(collection: Collection, prefix: string, most: number): Promise<Variant[]> {
  const folded = fold(prefix);
  const least = folded.length > SHORT_PREFIX ? 1 : await leastCount(collection, folded, most);
  // A word may be filed under a stem that is shorter than what has been typed of it.
  const shorter = Array.from({ length: folded.length - 1 }, (_, n) => `${folded.slice(0, n + 1)}\0`);
  const { variants, pointed } = await scan(
    collection,
    [folded, ...shorter],
    (key, count) => count >= least && !isChainKey(key),
  );
  const elsewhere = new Set([...pointed].filter((key) => !variants.has(key) && !isChainKey(key)));
  const stems = new Set(Array.from(elsewhere, (key) => key.slice(0, key.indexOf("\0") + 1)));
  const more = await scan(collection, stems, (key) => elsewhere.has(key));
  const all = [...variants.values(), ...more.variants.values()].filter((variant) =>
    fold(variant.form).startsWith(folded),
  );
  return ordered(
    all.length > most ? all.sort((a, b) => b.count - a.count || compareText(a.key, b.key)).slice(0, most) : all,
  );
}
