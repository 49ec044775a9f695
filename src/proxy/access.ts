/** Who may talk to the server. */
import { createHash, timingSafeEqual } from "node:crypto";
import { parseUrl } from "../url/address.ts";

export interface AccessRules {
  /** The server's one origin. */
  origin: string;
  /** Bound beyond loopback, where it cannot know its own names. */
  exposed: boolean;
  token: string | undefined;
  allowedOrigins: readonly string[];
}

export function isLoopbackName(name: string): boolean {
  return /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/i.test(name);
}

/** A foreign name that resolves to loopback is DNS rebinding. Another loopback name would have storage of its own. */
export function judgeHost({ origin, exposed }: AccessRules, host: string | undefined): "own" | "alias" | "foreign" {
  const url = parseUrl(`http://${host ?? ""}`);
  if (!url) return "foreign";
  if (url.origin === origin) return "own";
  if (isLoopbackName(url.hostname) && url.port === new URL(origin).port) return "alias";
  // An SSH tunnel or a container may publish the server on another loopback port.
  return exposed || isLoopbackName(url.hostname) ? "own" : "foreign";
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

export function mayUseProxy(
  rules: AccessRules,
  request: { host?: string; origin?: string; token: string | null },
): boolean {
  if (judgeHost(rules, request.host) === "foreign") return false;
  if (rules.token !== undefined && !timingSafeEqual(digest(rules.token), digest(request.token ?? ""))) return false;
  // Browsers always name their page's origin; any other client must have shown the token.
  if (request.origin === undefined) return rules.token !== undefined;
  return parseUrl(request.origin)?.host === request.host || rules.allowedOrigins.includes(request.origin);
}
