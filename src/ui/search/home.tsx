import type { JSX } from "preact";
import { Button, FileButton } from "../parts/controls.tsx";
import { useTitle } from "../parts/hooks.ts";
import { Link } from "../parts/links.tsx";
import { Favicon } from "../parts/pictures.tsx";
import { addManual, importPack } from "../state/actions.ts";
import { attempt, sites } from "../state/engine.ts";
import { t } from "../state/text.ts";

const SITES_SHOWN = 12;

export function Home(): JSX.Element {
  useTitle("");
  const all = sites.value;
  const pages = all?.reduce((sum, site) => sum + site.counts.indexed, 0) ?? 0;
  const remote = [...new Set(all?.flatMap(({ source }) => source ?? []))];
  return (
    <div class="home">
      <h1>{all?.length ? t("homeCount", { n: pages }) : t("tagline")}</h1>
      {all?.length === 0 && (
        <>
          <div class="row centred">
            <FileButton>{t("openFile")}</FileButton>
            <FileButton folder>{t("openFolder")}</FileButton>
            <Button icon="book" onClick={() => attempt(addManual())}>
              {t("tryManual")}
            </Button>
          </div>
          <p class="hint">{t("private")}</p>
        </>
      )}
      <ul class="row centred bare">
        {all?.slice(0, SITES_SHOWN).map((site) => (
          <li key={`${site.source} ${site.id}`}>
            <Link class="chip" to={site.source ? { view: "sites" } : { view: "crawl", site: site.id }}>
              <Favicon url={site.rules.roots[0] ?? ""} name={site.name} />
              <span>{site.name}</span>
            </Link>
          </li>
        ))}
      </ul>
      {remote.map((url) => (
        <p key={url} class="row centred hint">
          {t("remoteOnly")}
          <Button icon="download" onClick={() => attempt(importPack(url))}>
            {t("keepOffline")}
          </Button>
        </p>
      ))}
    </div>
  );
}
