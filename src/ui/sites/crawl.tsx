/** One site: its crawl as it runs, why it came out as it did, and every URL that it met. */
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { OUTCOMES } from "../../catalog/outcomes.ts";
import type { Notice, Outcome, Rules, SiteInfo } from "../../engine/index.ts";
import { Alert, Button, Empty, Explanation, Select } from "../parts/controls.tsx";
import { useLoaded, useTitle } from "../parts/hooks.ts";
import { Link, shownUrl, WebLink } from "../parts/links.tsx";
import { Favicon } from "../parts/pictures.tsx";
import { startCrawl } from "../state/actions.ts";
import { attempt, revision, sites, wormery } from "../state/engine.ts";
import { navigate, route } from "../state/route.ts";
import { formatNumber, t } from "../state/text.ts";
import { LiveView, ProgressBar } from "./progress.tsx";
import { refreshSite, SiteActions, SiteFacts } from "./site-actions.tsx";

const ROWS = 50;
const OUTSIDE_SHOWN = 8;
export function Crawl(): JSX.Element | null {
  const site = sites.value?.find(({ id, source }) => id === route.value.site && !source);
  useTitle(site?.name ?? "");
  if (!sites.value) return null;
  if (!site) {
    return (
      <div class="page">
        <h1 class="unseen">{t("sites")}</h1>
        <Empty icon="sites" title={t("noSuchSite")} />
      </div>
    );
  }
  const { id, name, rules, counts, state, notices, kind } = site;
  const figures = [
    ["indexed", counts.indexed],
    ["duplicate", counts.duplicates],
    ["skipped", counts.skipped],
    ["failed", counts.failed],
    ["queued", counts.queued],
  ] as const;
  return (
    <div class="page">
      <h1 class="site-name">
        <Favicon url={rules.roots[0] ?? ""} name={name} />
        {name}
      </h1>
      <SiteFacts site={site} />
      <ProgressBar site={id} />
      <div class="row">
        <SiteActions site={site} />
        {kind === "crawled" && state === "done" && (
          <Button onClick={() => attempt(refreshSite(site, "quick"))}>{t("quickRefresh")}</Button>
        )}
      </div>
      {state !== "crawling" && notices.map((notice) => <NoticeView key={notice.message} site={site} notice={notice} />)}
      <dl class="figures">
        {figures.map(([outcome, count]) => (
          <div key={outcome}>
            <dt>{t(`outcome_${outcome}`)}</dt>
            <dd>{formatNumber(count)}</dd>
          </div>
        ))}
      </dl>
      <LiveView site={id} />
      <UrlTable key={id} site={id} />
      {state !== "crawling" && <OutsideSites site={id} />}
    </div>
  );
}

function fixOf({ id, rules }: SiteInfo, { kind, url }: Notice): [label: string, fix: () => void] | undefined {
  const withRules = (changes: Partial<Rules>) => (): void =>
    attempt(wormery.editSite(id, changes).then(() => wormery.resume([id])));
  switch (kind) {
    case "redirect":
      return [t("fix_redirect"), () => navigate({ add: url })];
    case "narrow":
      return [t("fix_narrow"), withRules({ scope: "host" })];
    case "budget":
      return [
        t("fix_budget"),
        withRules({ maxPages: rules.maxPages * 2, maxBytes: rules.maxBytes && rules.maxBytes * 2 }),
      ];
    case "failed":
    case "stopped":
    case "blocked":
      return [t("fix_retry"), () => attempt(wormery.resume([id]))];
    case "seed":
    case "outage":
    case "robots":
      return [t("tryAgain"), () => attempt(wormery.refresh({ sites: [id] }))];
    default:
      return undefined;
  }
}

function NoticeView({ site, notice }: { site: SiteInfo; notice: Notice }): JSX.Element {
  const fix = fixOf(site, notice);
  return (
    <div class="notice with-fix">
      <p>
        <b>{t(`notice_${notice.kind}`)}</b> <Explanation text={notice.message} />
      </p>
      {fix && <Button onClick={fix[1]}>{fix[0]}</Button>}
    </div>
  );
}

function UrlTable({ site }: { site: string }): JSX.Element {
  const [filter, setFilter] = useState("");
  const [outcome, setOutcome] = useState<Outcome | "">("");
  const [limit, setLimit] = useState(ROWS);
  const { value, error } = useLoaded(
    () => wormery.pages({ site, filter, outcome: outcome || undefined, limit }),
    [filter, outcome, limit, revision.value],
  );
  return (
    <section>
      <h2>{t("everyUrl")}</h2>
      <div class="row">
        <input
          type="text"
          class="grow"
          aria-label={t("filterUrls")}
          placeholder={t("filterUrls")}
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        <Select
          label={t("outcome")}
          value={outcome}
          options={[["", t("allOutcomes")], ...OUTCOMES.map((each) => [each, t(`outcome_${each}`)] as const)]}
          onChange={setOutcome}
        />
        <span class="hint">{value && t("urls", { n: value.total })}</span>
      </div>
      {error !== undefined && <Alert text={error} />}
      <table class="urls">
        <thead>
          <tr>
            <th scope="col">{t("address")}</th>
            <th scope="col">{t("outcome")}</th>
            <th scope="col">{t("reason")}</th>
          </tr>
        </thead>
        <tbody>
          {value?.pages.map((page) => (
            <tr key={page.url}>
              <td>
                {page.outcome === "indexed" || page.outcome === "duplicate" ? (
                  <Link to={{ read: page.url }}>{shownUrl(page.url)}</Link>
                ) : (
                  <WebLink url={page.url}>{shownUrl(page.url)}</WebLink>
                )}
              </td>
              <td>
                <span class={`tag ${page.outcome}`}>{t(`outcome_${page.outcome}`)}</span>
              </td>
              <td lang="en">{page.reason}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {value && value.total > limit && (
        <Button icon="down" onClick={() => setLimit(limit + ROWS * 4)}>
          {t("showMore")}
        </Button>
      )}
    </section>
  );
}

function OutsideSites({ site }: { site: string }): JSX.Element | null {
  const [limit, setLimit] = useState(OUTSIDE_SHOWN);
  const { value = [] } = useLoaded(() => wormery.outsideSites(site), [site, revision.value]);
  if (value.length === 0) return null;
  return (
    <section>
      <h2>{t("outsideSites")}</h2>
      <ul class="bare">
        {value.slice(0, limit).map(({ url, citations }) => (
          <li key={url} class="row line">
            <span class="path grow">{shownUrl(url)}</span>
            <span class="hint">{t("links", { n: citations })}</span>
            <Button icon="plus" onClick={() => attempt(startCrawl({ seeds: [url] }))}>
              {t("add")}
            </Button>
          </li>
        ))}
      </ul>
      {value.length > limit && <Button onClick={() => setLimit(limit + ROWS)}>{t("showMore")}</Button>}
    </section>
  );
}
