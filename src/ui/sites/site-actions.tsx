import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { SiteInfo } from "../../engine/index.ts";
import { Button, Dialog, Field } from "../parts/controls.tsx";
import { shownUrl } from "../parts/links.tsx";
import { exportPack } from "../state/actions.ts";
import { attempt, crawls, tell, wormery } from "../state/engine.ts";
import { navigate } from "../state/route.ts";
import { formatBytes, formatWhen, t } from "../state/text.ts";
import { RulesForm, scheduleName } from "./rules.tsx";

export function SiteFacts({ site }: { site: SiteInfo }): JSX.Element {
  const { rules, counts, bytes, crawledAt, kind, state, imported } = site;
  const facts = [
    shownUrl(rules.roots[0] ?? ""),
    t("pages", { n: counts.indexed }),
    formatBytes(bytes),
    crawledAt > 0 && t("updatedAt", { when: formatWhen(crawledAt) }),
    kind === "crawled" &&
      (state === "done"
        ? scheduleName(imported ? "never" : rules.schedule)
        : t(crawls.value.some((crawl) => crawl.site === site.id) ? "crawling" : "paused")),
  ];
  return <p class="hint">{facts.filter(Boolean).join(" · ")}</p>;
}

export async function refreshSite({ id }: SiteInfo, mode: "quick" | "all"): Promise<void> {
  const { added, changed, removed, finished } = await wormery.refresh({ sites: [id], mode });
  if (finished) tell(t("refreshed", { added, changed, removed }));
}

export function SiteActions({ site }: { site: SiteInfo }): JSX.Element {
  const [asking, setAsking] = useState<"rules" | "remove">();
  const { id, name, kind, state } = site;
  const isRunning = crawls.value.some((crawl) => crawl.site === id);
  const close = (): void => setAsking(undefined);
  const remove = (): void => {
    close();
    attempt(
      wormery
        .pause(id)
        .then(() => wormery.removeSite(id))
        .then(() => tell(t("removed", { name }))),
    );
    navigate({ view: "sites" }, "replace");
  };
  return (
    <div class="row">
      {isRunning && (
        <Button icon="pause" onClick={() => attempt(wormery.pause(id))}>
          {t("pause")}
        </Button>
      )}
      {kind === "crawled" && !isRunning && state !== "done" && (
        <>
          <Button kind="primary" icon="play" onClick={() => attempt(wormery.resume([id]))}>
            {t("resume")}
          </Button>
          <Button onClick={() => attempt(wormery.cancel(id))}>{t("cancelCrawl")}</Button>
        </>
      )}
      {kind === "crawled" && !isRunning && state === "done" && (
        <Button icon="refresh" onClick={() => attempt(refreshSite(site, "all"))}>
          {t("refresh")}
        </Button>
      )}
      <Button onClick={() => setAsking("rules")}>{t(kind === "crawled" ? "rules" : "rename")}</Button>
      <Button onClick={() => attempt(exportPack(name, [id]))}>{t("export")}</Button>
      <Button onClick={() => setAsking("remove")}>{t("remove")}</Button>
      {asking === "rules" && <EditSite site={site} onClose={close} />}
      {asking === "remove" && (
        <Dialog title={t("removeTitle", { name })} onClose={close}>
          <p>{t("removeHint", { n: site.counts.indexed })}</p>
          <div class="row end">
            <Button onClick={close}>{t("cancel")}</Button>
            <Button kind="danger" onClick={remove}>
              {t("remove")}
            </Button>
          </div>
        </Dialog>
      )}
    </div>
  );
}

function EditSite({ site, onClose }: { site: SiteInfo; onClose: () => void }): JSX.Element {
  const [rules, setRules] = useState(site.rules);
  const [name, setName] = useState(site.name);
  const save = async (): Promise<void> => {
    await wormery.pause(site.id);
    await wormery.editSite(site.id, { ...rules, name });
    onClose();
    if (rules !== site.rules || site.state === "crawling") await wormery.resume([site.id]);
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    attempt(save());
  };
  return (
    <Dialog title={t(site.kind === "crawled" ? "rules" : "rename")} onClose={onClose}>
      <form onSubmit={submit}>
        <Field label={t("name")}>
          <input type="text" required value={name} onInput={(event) => setName(event.currentTarget.value)} />
        </Field>
        {site.kind === "crawled" && (
          <>
            <RulesForm rules={rules} onChange={(changes) => setRules({ ...rules, ...changes })} />
            <p class="hint">{t("rulesHint")}</p>
          </>
        )}
        <div class="row end">
          <Button onClick={onClose}>{t("cancel")}</Button>
          <button type="submit" class="button primary">
            {t("save")}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
