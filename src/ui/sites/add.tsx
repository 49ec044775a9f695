/** What the checking visit found, and the button that starts the crawl. */
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { DEFAULT_RULES } from "../../catalog/site.ts";
import type { Rules, Survey } from "../../engine/index.ts";
import { Alert, Button, Check, Explanation, Field, Select } from "../parts/controls.tsx";
import { useLoaded, useTitle } from "../parts/hooks.ts";
import { Link, shownUrl } from "../parts/links.tsx";
import { startCrawl } from "../state/actions.ts";
import { attempt, hasProxy, isCrawling, sites, wormery } from "../state/engine.ts";
import { arrivedFromOutside, route } from "../state/route.ts";
import { t } from "../state/text.ts";
import { RulesForm } from "./rules.tsx";

export function AddSite(): JSX.Element {
  const { add, shared = "" } = route.value;
  const address = add || (/https?:\/\/\S+/.exec(shared)?.[0] ?? shared);
  // Any website can link here, so an address that came with the link is fetched only on the user's word.
  const [tries, setTries] = useState(0);
  const waits = arrivedFromOutside() && tries === 0;
  const {
    value: survey,
    error,
    isCurrent,
  } = useLoaded(async () => (waits ? undefined : wormery.inspect(address)), [address, tries, waits]);
  useTitle(t("addSite"));
  const check = (label: string): JSX.Element => (
    <Button kind="primary" onClick={() => setTries(tries + 1)}>
      {label}
    </Button>
  );
  return (
    <div class="page narrow">
      <h1>{t("addSite")}</h1>
      <div class="card">
        {waits || !isCurrent || !survey ? <h2 class="path">{address}</h2> : <Found key={survey.url} survey={survey} />}
        {waits && check(t("checkAddress"))}
        {!waits && !isCurrent && (
          <p class="row" role="status">
            <span class="spinner" /> {t("checking")}
          </p>
        )}
        {isCurrent && error !== undefined && (
          <>
            <Alert text={error} />
            <div class="row">
              {check(t("tryAgain"))}
              {!hasProxy.value && <Link to={{ view: "settings" }}>{t("nameProxy")}</Link>}
            </div>
          </>
        )}
      </div>
    </div>
  );
}

function Found({ survey }: { survey: Survey }): JSX.Element {
  const { url, landing, root, title, sitemap, problem, elsewhere, narrowings, excludes } = survey;
  const known = sites.peek()?.find((site) => !site.source && site.rules.roots[0] === root);
  const [rules, setRules] = useState<Rules>(known?.rules ?? { ...DEFAULT_RULES, roots: [root] });
  const [started, setStarted] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => button.current?.focus(), []);
  const change = (changes: Partial<Rules>): void => setRules({ ...rules, ...changes });
  const start = (event: Event): void => {
    event.preventDefault();
    setStarted(true);
    const [folder] = rules.roots;
    const seeds = landing.startsWith(folder) || folder === root ? [url] : [folder];
    attempt(startCrawl({ ...rules, seeds }).finally(() => setStarted(false)));
  };
  if (elsewhere) {
    return (
      <>
        <h2 class="path">{shownUrl(url)}</h2>
        <p>{t("redirectsElsewhere", { url: elsewhere })}</p>
        <Link to={{ add: elsewhere }} class="button primary">
          {t("fix_redirect")}
        </Link>
      </>
    );
  }
  return (
    <form onSubmit={start}>
      <h2>{title || shownUrl(landing)}</h2>
      <dl class="facts">
        <dt>{t("address")}</dt>
        <dd>{url}</dd>
        {landing !== url && (
          <>
            <dt>{t("redirectsTo")}</dt>
            <dd>{landing}</dd>
          </>
        )}
        <dt>{t("scope")}</dt>
        <dd>{rules.scope === "folder" ? t("everythingUnder", { url: rules.roots[0] }) : t(`scope_${rules.scope}`)}</dd>
        <dt>{t("sitemap")}</dt>
        <dd>{sitemap ? t(sitemap.more ? "pagesAtLeast" : "pages", { n: sitemap.pages }) : t("noSitemap")}</dd>
      </dl>
      {problem && (
        <p class="notice" role="alert">
          <b>{t(sitemap ? "problemSitemap" : "problem")}</b> <Explanation text={problem} />
        </p>
      )}
      {known && <p class="notice">{t("alreadyAdded")}</p>}
      {!hasProxy.value && <p class="hint">{t("lapses")}</p>}
      {narrowings.length > 0 && (
        <Field label={t("narrow")}>
          <Select
            value={rules.roots[0]}
            options={[[root, t("narrowNone")], ...narrowings.map((folder) => [folder, shownUrl(folder)] as const)]}
            onChange={(folder) => change({ roots: [folder] })}
          />
        </Field>
      )}
      {excludes.length > 0 && (
        <Check
          checked={excludes.every((pattern) => rules.exclude.includes(pattern))}
          onChange={(on) =>
            change({
              exclude: [...rules.exclude.filter((pattern) => !excludes.includes(pattern)), ...(on ? excludes : [])],
            })
          }
        >
          {t("proposedExcludes")} <code>{excludes.join("  ")}</code>
        </Check>
      )}
      <details>
        <summary>{t("moreOptions")}</summary>
        <RulesForm rules={rules} onChange={change} />
      </details>
      <div class="row">
        <button ref={button} type="submit" class="button primary" disabled={started}>
          {t(problem && !sitemap ? "crawlAnyway" : "startCrawl")}
        </button>
        {started && isCrawling.value && <span class="hint">{t("waitingForTab")}</span>}
      </div>
    </form>
  );
}
