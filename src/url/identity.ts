import { fingerprint } from "../codec/hash.ts";

const TRACKING =
  /^(?:utm_\w+|fbclid|gclid|dclid|gbraid|wbraid|msclkid|yclid|ysclid|igshid|mc_[ce]id|_ga|_gl|_hs(?:enc|mi)|_openstat|mkt_tok|ref_src|phpsessid|jsessionid|aspsessionid\w*|session_?id|sessid|cfid|cftoken)(?:=|$)|^sid=[0-9a-z]{16,}$/i;
const PATH_SESSION = /;jsessionid=[^/]*/gi;

/** Unreserved characters lose their escapes and the other escapes are upper-cased, as RFC 3986 allows. */
export function normalEscapes(text: string): string {
  if (!text.includes("%")) return text;
  return text.replace(/%[0-9a-f]{2}/gi, (escape) => {
    const character = String.fromCharCode(Number.parseInt(escape.slice(1), 16));
    return /[\w.~-]/.test(character) ? character : escape.toUpperCase();
  });
}

/** The one spelling of all the URLs that name the same page. It is shown and compared, but never requested. */
export function identityOf(address: string | URL): string {
  const url = typeof address === "string" ? new URL(address) : address;
  const root = url.href.startsWith(`${url.protocol}//`) ? `${url.protocol}//${url.host}` : url.protocol;
  const written = url.pathname + url.search;
  const normal = normalEscapes(url.pathname).replace(PATH_SESSION, "") + normalQuery(url.search);
  // One change can uncover another, as in `/..;jsessionid=1/` or `%%34%31`, so it goes on until nothing changes.
  return normal === written ? root + normal : identityOf(root + normal);
}

function normalQuery(search: string): string {
  if (search === "") return "";
  const parameters = normalEscapes(search).slice(1).split("&");
  const query = parameters.filter((parameter) => parameter !== "" && !TRACKING.test(parameter)).join("&");
  return query === "" ? "" : `?${query}`;
}

/** The number under which every table files a URL. */
export function keyOf(address: string | URL): number {
  return fingerprint(identityOf(address));
}

/** Decides which of several URLs with the same text is the original: no query, then shorter, then alphabetical. */
export function compareOriginality(a: string, b: string): number {
  const byQuery = Number(a.includes("?")) - Number(b.includes("?"));
  return byQuery || a.length - b.length || Number(a > b) - Number(a < b);
}
