/** Keeps the robot away from addresses that are not on the public internet, unless the user has named them. */
import { lookup } from "node:dns/promises";
import ipaddr from "ipaddr.js";
import { WormeryError } from "../errors.ts";
import { parseUrl } from "../url/address.ts";
import { Refused } from "./refusals.ts";

export type Resolve = (name: string) => Promise<string[]>;

const resolveByDns: Resolve = async (name) => (await lookup(name, { all: true })).map(({ address }) => address);

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address);
  if (parsed instanceof ipaddr.IPv4) return parsed.range() === "unicast";
  // On an IPv6-only network, NAT64 stands for the IPv4 address in its last four bytes.
  if (parsed.range() === "rfc6052" && parsed.parts[2] === 0) return isPublic(parsed.toByteArray().slice(12).join("."));
  // ipaddr.js calls IPv4-compatible addresses such as ::7f00:1 unicast, so the global block is checked too.
  return parsed.range() === "unicast" && parsed.match(GLOBAL_IPV6);
}

function bracketed(host: string): string {
  return host.includes(":") && !host.startsWith("[") ? `[${host}]` : host;
}

/** `HOST` or `HOST:PORT`, spelt as a URL would spell it. */
export function allowanceOf(text: string): string {
  const bare = text.trim().replace(/^https?:\/\/|\/$/g, "");
  const [, host = "", port] = ipaddr.IPv6.isValid(bare)
    ? ["", bracketed(bare)]
    : (/^([^/@\s]+?)(?::(\d+))?$/.exec(bare) ?? []);
  const url = parseUrl(`http://${host}`);
  if (!url || url.port !== "") throw new WormeryError("argument", `“${text}” is not a HOST or HOST:PORT.`);
  return port === undefined ? url.hostname : `${url.hostname}:${Number(port)}`;
}

export class Guard {
  private readonly allowed: Set<string>;
  private readonly resolve: Resolve;

  constructor(allowed: readonly string[], resolve: Resolve = resolveByDns) {
    this.allowed = new Set(allowed.map(allowanceOf));
    this.resolve = resolve;
  }

  /** The addresses that may be connected to for this host. Throws if any of its addresses is private and not allowed. */
  async addressesOf(host: string, port: number): Promise<string[]> {
    const name = host.replace(/^\[|\]$/g, "");
    const addresses = ipaddr.isValid(name) ? [name] : await this.resolve(name);
    const isAllowed = (each: string): boolean =>
      this.allowed.has(bracketed(each)) || this.allowed.has(`${bracketed(each)}:${port}`);
    if (isAllowed(name) || addresses.every(isPublic)) return addresses;
    const named = addresses.filter(isAllowed);
    if (named.length > 0) return named;
    const place = `${bracketed(name)}:${port}`;
    throw new Refused({
      failure: "private",
      message: `${place} is a private address, which Wormery fetches only when told to. Start it with: --allow-private ${place}`,
    });
  }
}
