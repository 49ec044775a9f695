import { WormeryError } from "../errors.ts";
import { LIMITS } from "../limits.ts";

export function parseUrl(text: string, base?: string): URL | undefined {
  try {
    return new URL(text, base);
  } catch {
    return undefined;
  }
}

export function isWeb(url: string): boolean {
  return url.startsWith("http://") || url.startsWith("https://");
}

export function withoutFragment(url: string): string {
  const hash = url.indexOf("#");
  return hash < 0 ? url : url.slice(0, hash);
}

/** The name and port of a normalised URL; empty for `file:` and the like. */
export function hostOf(url: string): string {
  return /^[^/]+\/\/([^/?#]*)/.exec(url)?.[1] ?? "";
}

/** The path and query of a normalised URL. */
export function pathOf(url: string): string {
  return url.replace(/^[^/]+\/\/[^/?#]*/, "");
}

/** The URL up to the last slash of its path. */
export function folderOf(url: string): string {
  const end = url.search(/[?#]/);
  return url.slice(0, url.lastIndexOf("/", end < 0 ? url.length : end) + 1);
}

/** The deepest folder that holds all of `folders`; empty if they lie on different hosts. */
export function sharedFolder(folders: readonly string[]): string {
  let shared = folders[0];
  for (const folder of folders) {
    while (!folder.startsWith(shared)) shared = shared.slice(0, shared.slice(0, -1).lastIndexOf("/") + 1);
  }
  return /^https?:\/*$/.test(shared) ? "" : shared;
}

export function fileNameOf(url: string): string {
  return readable(url.slice(folderOf(url).length).replace(/[?#].*/, ""));
}

/** Undoes percent-escapes for display and for finding words. Malformed ones stay as they are. */
export function readable(text: string): string {
  if (!text.includes("%")) return text;
  try {
    return decodeURIComponent(text).replace(/\p{Cc}/gu, " ");
  } catch {
    return text;
  }
}

/**
 * The URLs that a typed address may mean, likeliest first. Without a scheme it is tried
 * as https and then http, or the other way round for an IP address, localhost or an odd port.
 */
export function seedCandidates(typed: string): string[] {
  const text = typed.trim().replace(/^[<"']|[>"']$/g, "");
  const refuse = (why: string): never => {
    throw new WormeryError("argument", `“${text.slice(0, 200)}” is not a web address: ${why}.`);
  };
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(text);
  const url = /^(?:https?:\/\/)?[^/]*\s/i.test(text) ? undefined : parseUrl(hasScheme ? text : `https://${text}`);
  if (!url) return refuse("write it like https://example.org/docs/");
  if (!isWeb(url.href)) return refuse("only http and https can be crawled");
  if (url.username || url.password) {
    throw new WormeryError("argument", `The address of ${url.host} holds a login, and Wormery sends no credentials.`);
  }
  if (url.href.length > LIMITS.urlLength) return refuse(`it is longer than ${LIMITS.urlLength} characters`);
  if (hasScheme) return [withoutFragment(url.href)];
  const both = [url.href, new URL(`http://${text}`).href].map(withoutFragment);
  const local = url.port !== "" || /^(?:localhost|[\d.]+|\[.*\])$/.test(url.hostname);
  return local ? both.toReversed() : both;
}
