import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { SiteInfo } from "../../engine/index.ts";
import { Button, Check, Dialog, Empty, Field, FileButton } from "../parts/controls.tsx";
import { useTitle } from "../parts/hooks.ts";
import { Link, shownUrl } from "../parts/links.tsx";
import { Favicon } from "../parts/pictures.tsx";
import { detachPack, exportPack, exportRecipe, importPack } from "../state/actions.ts";
import { attempt, sites } from "../state/engine.ts";
import { attachedPacks, collections, type SiteCollection } from "../state/preferences.ts";
import { t } from "../state/text.ts";
import { ProgressBar } from "./progress.tsx";
import { SiteActions, SiteFacts } from "./site-actions.tsx";

export function Sites(): JSX.Element {
  useTitle(t("sites"));
  const own = sites.value?.filter((site) => !site.source);
  const remote = [...new Set([...attachedPacks.value, ...(sites.value ?? []).flatMap(({ source }) => source ?? [])])];
  return (
    <div class="page">
      <h1>{t("sites")}</h1>
      <div class="row">
        <FileButton>{t("openFile")}</FileButton>
        <FileButton folder>{t("openFolder")}</FileButton>
        <Button icon="download" disabled={!own?.length} onClick={() => attempt(exportPack("wormery"))}>
          {t("exportAll")}
        </Button>
        <Button disabled={!own?.some(({ kind }) => kind === "crawled")} onClick={() => attempt(exportRecipe())}>
          {t("exportRecipe")}
        </Button>
      </div>
      {own?.length === 0 && remote.length === 0 && (
        <Empty icon="sites" title={t("noSites")}>
          <p>{t("noSitesHint")}</p>
        </Empty>
      )}
      <ul class="bare">
        {own?.map((site) => (
          <li key={site.id} class="card">
            <h2 class="site-name">
              <Favicon url={site.rules.roots[0] ?? ""} name={site.name} />
              <Link to={{ view: "crawl", site: site.id }}>{site.name}</Link>
              {site.notices.length > 0 && <span class="tag warning">{t("notices", { n: site.notices.length })}</span>}
            </h2>
            <SiteFacts site={site} />
            <ProgressBar site={site.id} />
            <SiteActions site={site} />
          </li>
        ))}
        {remote.map((url) => (
          <li key={url} class="card">
            <h2 class="site-name">{shownUrl(url)}</h2>
            <p class="hint">
              {[
                ...(sites.value ?? []).filter(({ source }) => source === url).map(({ name }) => name),
                t("remoteOnly"),
              ].join(" · ")}
            </p>
            <div class="row">
              <Button icon="download" onClick={() => attempt(importPack(url))}>
                {t("keepOffline")}
              </Button>
              <Button onClick={() => attempt(detachPack(url))}>{t("remove")}</Button>
            </div>
          </li>
        ))}
      </ul>
      {own && own.length > 0 && <Collections all={own} />}
    </div>
  );
}

function Collections({ all }: { all: SiteInfo[] }): JSX.Element {
  const [editing, setEditing] = useState<SiteCollection>();
  const without = (name: string): SiteCollection[] =>
    collections.value.filter((collection) => collection.name !== name);
  return (
    <section>
      <h2>{t("collections")}</h2>
      <p class="hint">{t("collectionsHint")}</p>
      <ul class="bare">
        {collections.value.map((collection) => {
          const members = all.filter(({ id }) => collection.sites.includes(id));
          return (
            <li key={collection.name} class="card">
              <h3>{collection.name}</h3>
              <p class="hint">{members.map(({ name }) => name).join(" · ")}</p>
              <div class="row">
                <Button onClick={() => setEditing(collection)}>{t("edit")}</Button>
                <Button
                  disabled={members.length === 0}
                  onClick={() =>
                    attempt(
                      exportPack(
                        collection.name,
                        members.map(({ id }) => id),
                      ),
                    )
                  }
                >
                  {t("export")}
                </Button>
                <Button onClick={() => (collections.value = without(collection.name))}>{t("remove")}</Button>
              </div>
            </li>
          );
        })}
      </ul>
      <Button icon="plus" onClick={() => setEditing({ name: "", sites: [] })}>
        {t("newCollection")}
      </Button>
      {editing && (
        <EditCollection
          all={all}
          first={editing}
          others={without(editing.name)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </section>
  );
}

function EditCollection({
  all,
  first,
  others,
  onClose,
}: {
  all: SiteInfo[];
  first: SiteCollection;
  others: SiteCollection[];
  onClose: () => void;
}): JSX.Element {
  const [{ name, sites: chosen }, setCollection] = useState(first);
  const save = (event: Event): void => {
    event.preventDefault();
    collections.value = [...others, { name: name.trim(), sites: chosen }].sort((a, b) => a.name.localeCompare(b.name));
    onClose();
  };
  return (
    <Dialog title={first.name || t("newCollection")} onClose={onClose}>
      <form onSubmit={save}>
        <Field label={t("name")}>
          <input
            type="text"
            required
            value={name}
            onInput={(event) => setCollection({ name: event.currentTarget.value, sites: chosen })}
          />
        </Field>
        {all.map((site) => (
          <Check
            key={site.id}
            checked={chosen.includes(site.id)}
            onChange={(on) =>
              setCollection({ name, sites: on ? [...chosen, site.id] : chosen.filter((id) => id !== site.id) })
            }
          >
            {site.name}
          </Check>
        ))}
        <div class="row end">
          <Button onClick={onClose}>{t("cancel")}</Button>
          <button
            type="submit"
            class="button primary"
            disabled={name.trim() === "" || others.some((other) => other.name === name.trim())}
          >
            {t("save")}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
