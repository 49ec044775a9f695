import type { AnchorHTMLAttributes, ComponentChildren, JSX } from "preact";
import { isWeb, readable } from "../../url/address.ts";
import { hrefOf, navigate, type Route } from "../state/route.ts";

type Anchor = Pick<
  AnchorHTMLAttributes<HTMLAnchorElement>,
  "class" | "title" | "aria-label" | "aria-current" | "lang"
> & { children: ComponentChildren };

/** A link inside the app. */
export function Link({ to, children, ...rest }: Anchor & { to: Route }): JSX.Element {
  const open = (event: MouseEvent): void => {
    if (event.button !== 0 || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  };
  return (
    <a {...rest} href={hrefOf(to)} onClick={open}>
      {children}
    </a>
  );
}

/** The only way that an address from a page or a pack becomes a link, and only an http(s) one does. */
export function WebLink({ url, children, ...rest }: Anchor & { url: string }): JSX.Element {
  if (!isWeb(url)) return <span>{children}</span>;
  return (
    <a {...rest} href={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** An address as people read it. */
export function shownUrl(url: string): string {
  return readable(url.replace(/^https?:\/\/|^file:\/\/\//, "").replace(/\/$/, ""));
}
