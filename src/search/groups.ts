/** Counts and groups, from every matching page. */
import { compareText } from "../codec/arrays.ts";
import { groupBy, tally } from "../codec/maps.ts";
import { folderOf, sharedFolder } from "../url/address.ts";
import type { Collection } from "./collection.ts";
import { dampedSum, type Ranked } from "./rank.ts";
import type { Model } from "./terms.ts";
import type { Facets, Group, GroupKey, Hit } from "./types.ts";

const HITS_PER_GROUP = 3;
const GROUPS_PER_LEVEL = 12;
const FOLDER_LEVELS = 3;

export function countFacets(collection: Collection, pages: readonly number[]): Facets {
  const count = (valueOf: (page: number) => string): Facets["site"] => {
    const counts = new Map<string, number>();
    for (const page of pages) tally(counts, valueOf(page));
    return Array.from(counts, ([value, total]) => ({ value, count: total })).sort(
      (a, b) => b.count - a.count || compareText(a.value, b.value),
    );
  };
  return {
    site: count((page) => collection.hosts.values[collection.host[page]]),
    language: count((page) => collection.languages.values[collection.language[page]]),
    type: count((page) => collection.typeOf(page)),
  };
}

/** `ranked` is best first. A folder's group holds its subfolders' groups, from where its hits first part ways. */
export async function groupHits(
  model: Model,
  ranked: readonly Ranked[],
  keys: readonly GroupKey[],
  toHit: (ranked: Ranked) => Promise<Hit>,
): Promise<Group[]> {
  const { collection, weights } = model;
  const labels = keys.includes("folder") ? await collection.labels() : [];
  const folder = ({ page }: Ranked): string => folderOf(labels[page].url);

  const build = (members: readonly Ranked[], [key, ...inner]: readonly GroupKey[], level: number): Promise<Group[]> => {
    const shared = key === "folder" ? sharedFolder(members.map(folder)) : "";
    const valueOf = (member: Ranked): string => {
      if (key === "site") return collection.hosts.values[collection.host[member.page]];
      if (key === "language") return collection.languages.values[collection.language[member.page]];
      const own = folder(member);
      return own.slice(0, own.indexOf("/", Math.max(shared.length, own.indexOf("//") + 2)) + 1) || own;
    };
    const groups = Array.from(groupBy(members, valueOf), ([value, own]) => ({
      value,
      own,
      score: dampedSum(
        own.map(({ score }) => score),
        weights.groupDamping,
      ),
    }));
    groups.sort((a, b) => b.score - a.score || compareText(a.value, b.value));
    // Deeper levels show fewer groups, so that the whole tree stays the size of a screen or two.
    const shown = groups
      .slice(0, level === 0 ? GROUPS_PER_LEVEL : HITS_PER_GROUP)
      .map(async ({ value, own, score }): Promise<Group> => {
        const branches =
          key === "folder" &&
          level + 1 < FOLDER_LEVELS &&
          own.length > HITS_PER_GROUP &&
          own.some((member) => folder(member) !== folder(own[0]));
        const next = branches ? [key, ...inner] : inner;
        const hits = next.length > 0 ? [] : await Promise.all(own.slice(0, HITS_PER_GROUP).map(toHit));
        return {
          key,
          value,
          count: own.length,
          score,
          hits,
          groups: next.length > 0 ? await build(own, next, level + 1) : [],
        };
      });
    return Promise.all(shown);
  };
  return keys.length === 0 || ranked.length === 0 ? [] : build(ranked, keys, 0);
}
