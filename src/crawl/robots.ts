/** robots.txt by RFC 9309, with `Crawl-delay` and `Sitemap`. */
import { LIMITS } from "../limits.ts";
import { pathOf } from "../url/address.ts";
import { normalEscapes } from "../url/identity.ts";
import { matchesPattern } from "../url/pattern.ts";

const AGENT = "wormery";

interface Rule {
  allow: boolean;
  pattern: string;
}

export interface Robots {
  /** Most specific first. */
  rules: Rule[];
  delayMs: number;
  sitemaps: string[];
}

export const ALLOW_ALL: Robots = { rules: [], delayMs: 0, sitemaps: [] };

interface Group {
  agents: string[];
  rules: Rule[];
  delayMs: number;
}

/** The file is read as octets: what is not ASCII is percent-encoded, whatever its encoding. */
function linesOf(bytes: Uint8Array): string[] {
  const kept = bytes.subarray(0, LIMITS.robotsBytes);
  const text = Array.from(kept, (byte) =>
    byte < 0x80 ? String.fromCharCode(byte) : `%${byte.toString(16).toUpperCase()}`,
  ).join("");
  const lines = text.replace(/^%EF%BB%BF/, "").split(/\r\n?|\n/);
  // A line that the limit cuts short could forbid or allow more than it meant to.
  return kept.length < bytes.length ? lines.slice(0, -1) : lines;
}

export function parseRobots(bytes: Uint8Array, agent = AGENT): Robots {
  const groups: Group[] = [];
  const sitemaps: string[] = [];
  let hasRules = true;
  for (const line of linesOf(bytes)) {
    const content = line.split("#", 1)[0];
    const colon = content.indexOf(":");
    if (colon < 0) continue;
    const name = content.slice(0, colon).trim().toLowerCase();
    const value = content.slice(colon + 1).trim();
    const group = groups.at(-1);
    if (name === "user-agent") {
      if (hasRules) groups.push({ agents: [], rules: [], delayMs: 0 });
      hasRules = false;
      groups[groups.length - 1].agents.push(/^(?:\*(?!\S)|[a-z_-]*)/i.exec(value)?.[0].toLowerCase() ?? "");
    } else if (name === "sitemap") sitemaps.push(value);
    else if (group && (name === "allow" || name === "disallow")) {
      hasRules = true;
      if (value !== "")
        group.rules.push({ allow: name === "allow", pattern: normalEscapes(value).replaceAll(" ", "%20") });
    } else if (group && name === "crawl-delay" && Number(value) > 0) group.delayMs = Number(value) * 1000;
  }
  const own = groups.filter((group) => group.agents.includes(agent.toLowerCase()));
  const chosen = own.length > 0 ? own : groups.filter((group) => group.agents.includes("*"));
  const rules = chosen
    .flatMap((group) => group.rules)
    .sort((a, b) => b.pattern.length - a.pattern.length || Number(b.allow) - Number(a.allow));
  return { rules, delayMs: chosen.reduce((longest, group) => Math.max(longest, group.delayMs), 0), sitemaps };
}

/** The rule that forbids the URL, as its line; undefined if it is allowed. */
export function forbiddingRule({ rules }: Robots, url: string): string | undefined {
  if (rules.length === 0) return undefined;
  const path = normalEscapes(pathOf(url)) || "/";
  if (path === "/robots.txt") return undefined;
  // A pattern can name a literal * or $ only by its escape.
  const escaped = path.replaceAll("*", "%2A").replaceAll("$", "%24");
  const rule = rules.find(
    ({ pattern }) => matchesPattern(pattern, path) || (escaped !== path && matchesPattern(pattern, escaped)),
  );
  return rule && !rule.allow ? `Disallow: ${rule.pattern.slice(0, 200)}` : undefined;
}

/** What a robots meta tag or `X-Robots-Tag` asks of Wormery. A header may address other robots by name. */
export function readDirectives(...values: string[]): { noindex: boolean; nofollow: boolean } {
  const words: string[] = [];
  // Repeated headers are joined by line ends, and a robot's name reaches to the end of its header.
  for (const value of values.flatMap((each) => each.toLowerCase().split("\n"))) {
    let addressed = true;
    for (const directive of value.split(",")) {
      const named = /^\s*([\w-]+)\s*:(.*)/.exec(directive);
      const isAgent = named !== null && !/^(?:max-|unavailable_after)/.test(named[1]);
      if (isAgent) addressed = named[1] === AGENT;
      if (addressed && (isAgent || !named)) words.push(...(named?.[2] ?? directive).trim().split(/\s+/));
    }
  }
  const none = words.includes("none");
  return { noindex: none || words.includes("noindex"), nofollow: none || words.includes("nofollow") };
}
