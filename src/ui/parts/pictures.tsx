import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { hostOf } from "../../url/address.ts";
import { revision, sites, wormery } from "../state/engine.ts";

const icons = new Map<string, string>();

/**
 * An object URL for a stored image, once it is read. Pictures never come from their sites.
 * Favicons recur on every screen, so theirs are `kept`.
 */
export function usePicture(url: string, kept = false): string | undefined {
  const [picture, setPicture] = useState<{ url: string; source: string }>();
  const source = icons.get(url) ?? (picture?.url === url ? picture.source : undefined);
  useEffect(() => {
    if (url === "" || source !== undefined) return;
    const show = (blob: Blob | undefined): void => {
      if (!blob) return;
      const made = icons.get(url) ?? URL.createObjectURL(blob);
      if (kept) icons.set(url, made);
      setPicture({ url, source: made });
    };
    wormery.image(url).then(show, () => {});
  }, [url, revision.value]);
  useEffect(() => (picture && !kept ? () => URL.revokeObjectURL(picture.source) : undefined), [picture]);
  return source;
}

const TINTS = 6;

/** The icon of the site that a URL belongs to, or else its initial. */
export function Favicon({ url, name }: { url: string; name?: string }): JSX.Element {
  const host = hostOf(url);
  const site = sites.value?.find(({ rules }) => rules.roots.some((root) => hostOf(root) === host));
  const source = usePicture(site?.icon ?? "", true);
  if (source) return <img class="favicon" src={source} alt="" />;
  const label = name ?? (host === "" ? url.replace(/^\w+:\/*/, "") : (site?.name ?? host.replace(/^www\./, "")));
  const tint = Array.from(host).reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % TINTS;
  return <span class={`favicon tint-${tint}`} data-initial={/[\p{L}\p{N}]/u.exec(label)?.[0]} aria-hidden="true" />;
}
