import type { JSX } from "preact";
import type { Group, SearchResult } from "../../engine/index.ts";
import { Alert, Button, Empty } from "../parts/controls.tsx";
import { useKeys, useTitle } from "../parts/hooks.ts";
import { Link, shownUrl } from "../parts/links.tsx";
import { isCrawling } from "../state/engine.ts";
import { savedSearches } from "../state/preferences.ts";
import { type Route, route } from "../state/route.ts";
import { formatNumber, languageName, t } from "../state/text.ts";
import { mayBeAddress, routeForAddress } from "./box.tsx";
import { Filters } from "./filters.tsx";
import { HitView, ImageTile } from "./hit.tsx";
import { answer, showMore } from "./state.ts";

/** The arrows move the real focus between the box and the hits, so a screen reader follows it. */
function moveFocus(event: KeyboardEvent): void {
  const stops = [...document.querySelectorAll<HTMLElement>(".box input, .hit-link")];
  const at = stops.findIndex((stop) => stop === document.activeElement);
  const step = { ArrowDown: 1, ArrowUp: -1, Escape: -stops.length }[event.key];
  if (step === undefined || (at < 0 && document.activeElement !== document.body)) return;
  event.preventDefault();
  const next = stops[Math.max(0, Math.min(stops.length - 1, Math.max(0, at) + step))];
  next.focus({ preventScroll: true });
  (next.closest("li") ?? next).scrollIntoView({ block: "nearest" });
}

export function Results(): JSX.Element {
  const { q = "", tab } = route.value;
  const { result, error, query = q } = answer.value ?? {};
  useTitle(q);
  useKeys(moveFocus);
  return (
    <div class="page results">
      <h1 class="unseen">{t("resultsFor", { query })}</h1>
      <Filters facets={result?.facets} />
      {error !== undefined && <Alert text={error} />}
      {result && <Remarks query={query} result={result} />}
      {result && result.hits.length === 0 && (
        <Empty icon={tab ? "image" : "search"} title={t("nothingFound", { query })}>
          <p>{t(isCrawling.value ? "nothingYet" : "nothingHint")}</p>
        </Empty>
      )}
      {result?.groups && <Groups groups={result.groups} level={2} within={route.value} />}
      {result && !result.groups && (
        <ol class={tab ? "tiles bare" : "hits bare"}>
          {result.hits.map((hit) =>
            hit.images ? (
              hit.images.map((image) => <ImageTile key={hit.url + image.url} hit={hit} {...image} />)
            ) : (
              <HitView key={hit.url} hit={hit} level={2} />
            ),
          )}
        </ol>
      )}
      {result && !result.groups && result.hits.length > 0 && result.hits.length < result.total && (
        <Button icon="down" onClick={showMore}>
          {t("moreResults")}
        </Button>
      )}
    </div>
  );
}

function Remarks({ query, result }: { query: string; result: SearchResult }): JSX.Element {
  const { total, suggestion, corrected, unavailable = [] } = result;
  const now = route.value;
  const text = query.trim();
  const isSaved = savedSearches.value.some((saved) => saved.query === text);
  const toggleSaved = (): void => {
    const others = savedSearches.value.filter((saved) => saved.query !== text);
    savedSearches.value = isSaved ? others : [...others, { query: text, checkedAt: Date.now(), matches: [] }];
  };
  return (
    <>
      <div class="summary">
        <span role="status">{t("results", { n: total })}</span>
        {result.completed && <span>{t("completed")}</span>}
        <button type="button" class="link" aria-pressed={isSaved} onClick={toggleSaved}>
          {t(isSaved ? "searchSaved" : "saveSearch")}
        </button>
      </div>
      {suggestion && (
        <p class="remark">
          {t(corrected ? "showingFor" : "didYouMean")}{" "}
          <Link to={{ ...now, q: suggestion }}>
            <b>{suggestion}</b>
          </Link>
          {corrected && (
            <small>
              {t("searchInstead")} <Link to={{ ...now, exact: "1" }}>{query}</Link>
            </small>
          )}
        </p>
      )}
      {mayBeAddress(text) && (
        <p class="remark">
          <Link to={routeForAddress(text)}>{t("addAsSite", { address: text })}</Link>
        </p>
      )}
      {unavailable.map(({ source, reason }) => (
        <Alert key={source} text={reason} />
      ))}
    </>
  );
}

function Groups({ groups, level, within }: { groups: Group[]; level: number; within: Route }): JSX.Element {
  const Heading = `h${Math.min(6, level)}` as "h2";
  return (
    <>
      {groups.map(({ key, value, count, hits, groups: inner }) => {
        const narrowed = { ...within, [key === "language" ? "lang" : "host"]: value };
        return (
          <section key={value} class="group">
            <Heading class="group-name">
              <Link to={{ ...narrowed, group: undefined }}>
                {key === "language" ? languageName(value) : shownUrl(value) || t("files")}
              </Link>
              <span class="tag">{formatNumber(count)}</span>
            </Heading>
            <Groups groups={inner} level={level + 1} within={narrowed} />
            {hits.length > 0 && (
              <ol class="hits bare">
                {hits.map((hit) => (
                  <HitView key={hit.url} hit={hit} level={level + 1} />
                ))}
              </ol>
            )}
          </section>
        );
      })}
    </>
  );
}
