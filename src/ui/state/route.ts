/** The whole state of a screen is the URL's query, so the app needs no rewrite rules from its host. */
import { signal } from "@preact/signals";

const FIELDS = [
  "q",
  "view",
  "site",
  "read",
  "add",
  "shared",
  "pack",
  "in",
  "host",
  "lang",
  "type",
  "sort",
  "group",
  "tab",
  "exact",
] as const;
export type Route = Partial<Record<(typeof FIELDS)[number] | "hash", string>>;

function current(): Route {
  const query = new URLSearchParams(location.search);
  const present = FIELDS.filter((field) => query.has(field));
  return {
    ...Object.fromEntries(present.map((field) => [field, query.get(field)])),
    hash: location.hash.slice(1) || undefined,
  };
}

export const route = signal(current());

export function hrefOf({ hash, ...fields }: Route): string {
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();
  return `${location.pathname}${query && `?${query}`}${hash ? `#${hash}` : ""}`;
}

/** Browsers refuse to change the address many times a second, so replacements wait for a pause in typing. */
const REPLACE_MS = 120;
let replacing: ReturnType<typeof setTimeout> | undefined;

function remember(): void {
  clearTimeout(replacing);
  history.replaceState({ ...history.state, scroll: scrollY }, "", hrefOf(route.peek()));
}

export function navigate(next: Route, how: "push" | "replace" = "push"): void {
  if (how === "push") {
    remember();
    history.pushState({ inApp: true }, "", hrefOf(next));
    scrollTo(0, 0);
  } else {
    clearTimeout(replacing);
    replacing = setTimeout(remember, REPLACE_MS);
  }
  route.value = next;
}

/** Back, unless that would leave the app. */
export function goBack(fallback: Route): void {
  if (history.state?.inApp) history.back();
  else navigate(fallback);
}

addEventListener("popstate", () => {
  clearTimeout(replacing);
  route.value = current();
  const scroll = Number(history.state?.scroll);
  if (scroll > 0) requestAnimationFrame(() => scrollTo(0, scroll));
});

/** Whether this screen was opened by a link from somewhere else, rather than from inside the app. */
export function arrivedFromOutside(): boolean {
  return !history.state?.inApp;
}
