import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { StoredPage } from "../../engine/index.ts";
import { BlockKind } from "../../page/page.ts";
import { isWeb, readable } from "../../url/address.ts";
import { Alert, Button, Empty } from "../parts/controls.tsx";
import { useKeys, useLoaded, useTitle } from "../parts/hooks.ts";
import { Icon } from "../parts/icon.tsx";
import { shownUrl, WebLink } from "../parts/links.tsx";
import { Favicon } from "../parts/pictures.tsx";
import { sites, wormery } from "../state/engine.ts";
import { goBack, route } from "../state/route.ts";
import { formatWhen, t } from "../state/text.ts";
import { type Reading, TOP, UnitView } from "./blocks.tsx";
import { layOut, type Stretch } from "./layout.ts";

/** A page of up to this many stretches is drawn whole, so that the browser's own find works on it. */
const DRAWN_WHOLE = 8;

export function Reader(): JSX.Element | null {
  const { read = "", q } = route.value;
  const { value: page, error, isCurrent } = useLoaded(() => wormery.read(read, q), [read, q, sites.value?.length]);
  useTitle(page?.title ?? "");
  if (error !== undefined) return <Alert text={error} />;
  if (page) return <Article key={page.url} page={page} isCurrent={isCurrent} />;
  return isCurrent ? (
    <div class="page narrow">
      <h1 class="unseen">{shownUrl(read)}</h1>
      <Empty icon="file" title={t("notStored")}>
        <WebLink url={read}>{shownUrl(read)}</WebLink>
      </Empty>
    </div>
  ) : null;
}

function readingOf(page: StoredPage, query: string | undefined): Reading {
  const levels = new Map<number, number>();
  const open: number[] = [];
  const startsWithHeading = page.blocks.slice(0, 4).some((block) => block.kind === BlockKind.heading);
  for (const [n, { kind, depth }] of page.blocks.entries()) {
    if (kind !== BlockKind.heading) continue;
    while (open.length > 0 && open[open.length - 1] >= depth) open.pop();
    levels.set(n, Math.min(6, open.push(depth) + Number(!startsWithHeading)));
  }
  return { page, query, levels, stored: new Set(page.stored) };
}

/** Where to scroll: to a block, or to one of its marks. */
interface Place {
  block: number;
  mark?: number;
}

function Article({ page, isCurrent }: { page: StoredPage; isCurrent: boolean }): JSX.Element {
  const { q, hash } = route.value;
  const article = useRef<HTMLElement>(null);
  const reading = useMemo(() => readingOf(page, q), [page]);
  const stretches = useMemo(() => layOut(page.blocks), [page]);
  const marks = useMemo(() => page.marks.flatMap((own, block) => own.map((_, mark) => ({ block, mark }))), [page]);
  const start = useMemo((): Place | undefined => {
    const section = hash ? page.blocks.findIndex((block) => block.ids.includes(readable(hash))) : -1;
    if (hash === TOP && section < 0) return undefined;
    // A hit's section holds its best passage; any other fragment is a link that the user has followed.
    const holdsBest =
      section >= 0 &&
      section <= page.best &&
      !page.blocks
        .slice(section + 1, page.best + 1)
        .some((block) => block.kind === BlockKind.heading && block.ids.length > 0);
    const block = section < 0 || holdsBest ? page.best : section;
    return block < 0 ? undefined : (marks.find((mark) => mark.block === block) ?? { block });
  }, [page, hash]);
  const [stepped, setStepped] = useState<{ from: Place | undefined; to: Place }>();
  const place = stepped && stepped.from === start ? stepped.to : start;
  const index = place ? marks.findIndex(({ block, mark }) => block === place.block && mark === place.mark) : -1;

  useLayoutEffect(() => {
    if (!isCurrent || !place || (place === start && history.state?.scroll > 0)) return undefined;
    const found = [...(article.current?.querySelectorAll(`[data-mark="${place.block}-${place.mark}"]`) ?? [])];
    for (const mark of found) mark.classList.add("current");
    (found[0] ?? article.current?.querySelector(`[data-block="${place.block}"]`))?.scrollIntoView({
      block: found.length > 0 ? "center" : "start",
    });
    return () => {
      for (const mark of found) mark.classList.remove("current");
    };
  }, [place, isCurrent]);
  useEffect(() => article.current?.focus({ preventScroll: true }), []);

  const step = (by: number): void => {
    if (marks.length === 0) return;
    const before =
      index >= 0 ? index : marks.findLastIndex(({ block }) => block < (place?.block ?? 0)) + Number(by < 0);
    setStepped({ from: start, to: marks[(before + by + marks.length) % marks.length] });
  };
  useKeys((event, isTyping) => {
    if (event.key === "Escape") goBack({ q });
    else if (!isTyping && event.key.toLowerCase() === "n") step(event.shiftKey ? -1 : 1);
  });

  const section = hash === TOP ? undefined : hash;
  const shown = useMemo(() => stretches.findLastIndex(({ first }) => first <= (place?.block ?? 0)), [place, stretches]);
  return (
    <>
      <div class="reader-bar">
        <Button kind="quiet" icon="back" label={t("back")} onClick={() => goBack({ q })} />
        <Favicon url={page.url} />
        <span class="path">
          {shownUrl(page.url)} · {t("storedAt", { when: formatWhen(page.fetchedAt) })}
        </span>
        {marks.length > 0 && (
          <span class="row tight">
            <span class="count" role="status">
              {index >= 0 ? t("matchOf", { index: index + 1, n: marks.length }) : t("matches", { n: marks.length })}
            </span>
            <Button kind="quiet" icon="up" label={t("previousMatch")} onClick={() => step(-1)} />
            <Button kind="quiet" icon="down" label={t("nextMatch")} onClick={() => step(1)} />
          </span>
        )}
        {isWeb(page.url) && (
          <WebLink url={page.url + (section ? `#${section}` : "")} class="button" aria-label={t("original")}>
            <Icon name="external" />
            <span class="wide-only">{t("original")}</span>
          </WebLink>
        )}
      </div>
      <article ref={article} class={`page article ${page.type}`} lang={page.language || undefined} tabIndex={-1}>
        {![...reading.levels.values()].includes(1) && <h1>{page.title}</h1>}
        {stretches.map((stretch, n) => (
          <StretchView
            key={stretch.first}
            reading={reading}
            stretch={stretch}
            isNeeded={stretches.length <= DRAWN_WHOLE || Math.abs(n - shown) <= 1}
          />
        ))}
      </article>
    </>
  );
}

/** Of a long page, a stretch is drawn when it comes near the screen; until then it holds its place by an estimate. */
function StretchView({
  reading,
  stretch,
  isNeeded,
}: {
  reading: Reading;
  stretch: Stretch;
  isNeeded: boolean;
}): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(isNeeded);
  const isDrawn = isNear || isNeeded;
  useEffect(() => {
    if (isNeeded) setNear(true);
    if (isDrawn || !element.current) return undefined;
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setNear(true),
      { rootMargin: "1500px" },
    );
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [isDrawn, isNeeded]);
  const content = useMemo(
    () => isDrawn && stretch.units.map((unit, n) => <UnitView key={n} reading={reading} unit={unit} />),
    [isDrawn, reading, stretch],
  );
  return (
    <div ref={element} style={isDrawn ? undefined : { height: `${stretch.units.length * 2 + stretch.length / 55}em` }}>
      {content}
    </div>
  );
}
