import { concatBytes } from "../codec/bytes.ts";
import { type Fetcher, isWanted, REPLY_HEADERS } from "../crawl/fetcher.ts";
import { chunksOf } from "../ingest/input.ts";
import { LIMITS } from "../limits.ts";
import { hostOf } from "../url/address.ts";
import { TOO_LARGE, tooSlow } from "./refusals.ts";

/**
 * Fetches as a page does: from the site itself where it allows CORS, or through a plain proxy whose address
 * is `prefix` followed by the encoded URL. The browser follows redirects unseen, hides most headers, sends its own
 * User-Agent, and would need a preflight for conditional requests, so none are made.
 */
export function directFetcher(prefix = ""): Fetcher {
  return async ({ url, wants }) => {
    const started = performance.now();
    try {
      const options: RequestInit = {
        credentials: "omit",
        referrerPolicy: "no-referrer",
        cache: "no-cache",
        signal: AbortSignal.timeout(LIMITS.replyMs),
      };
      const response = await fetch(prefix ? prefix + encodeURIComponent(url) : url, options);
      const ms = performance.now() - started;
      if (response.redirected && !prefix && response.url !== url) {
        await response.body?.cancel();
        return { status: 302, headers: { location: response.url }, body: new Uint8Array(), ms };
      }
      const headers = Object.fromEntries([...response.headers].filter(([name]) => REPLY_HEADERS.includes(name)));
      const parts: Uint8Array[] = [];
      let size = 0;
      for await (const part of response.body ? chunksOf(response.body) : []) {
        if (!isWanted(wants, headers["content-type"] ?? "")) break;
        size += part.length;
        if (size > LIMITS.replyBytes) return TOO_LARGE;
        parts.push(part);
      }
      return { status: response.status, headers, body: concatBytes(parts), ms };
    } catch (error) {
      if (error instanceof DOMException && error.name === "TimeoutError") return tooSlow(hostOf(url));
      if (prefix)
        return { failure: "proxy", message: `The proxy at ${hostOf(prefix)} does not answer, or does not allow CORS.` };
      const fix = `To crawl it, run “wormery serve --allow-origin ${location.origin}” and name that proxy in Settings.`;
      const what = url.endsWith("/robots.txt") ? `The robots.txt of ${hostOf(url)}` : url;
      return {
        failure: "cors",
        message: `${what} cannot be read from this page: the site is down, or does not allow CORS. ${fix}`,
      };
    }
  };
}
