import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Network } from "../../platform/browser/open.ts";
import { VERSION } from "../../version.ts";
import { Alert, Button, Field, Lines, Select } from "../parts/controls.tsx";
import { useLoaded, useTitle } from "../parts/hooks.ts";
import { addManual, exportPack } from "../state/actions.ts";
import { attempt, hasOwnProxy, hasProxy, revision, sites, tell, wormery } from "../state/engine.ts";
import { blockList, language, lastExport, network, theme } from "../state/preferences.ts";
import { formatBytes, formatWhen, LANGUAGES, t } from "../state/text.ts";

export function Settings(): JSX.Element {
  useTitle(t("settings"));
  return (
    <div class="page narrow">
      <h1>{t("settings")}</h1>
      <section class="card">
        <h2>{t("appearance")}</h2>
        <div class="fields">
          <Field label={t("theme")}>
            <Select
              value={theme.value}
              options={(["auto", "light", "dark"] as const).map((each) => [each, t(`theme_${each}`)] as const)}
              onChange={(each) => (theme.value = each)}
            />
          </Field>
          <Field label={t("language")}>
            <Select
              value={language.value}
              options={[["auto", t("theme_auto")], ...Object.entries(LANGUAGES)]}
              onChange={(code) => (language.value = code)}
            />
          </Field>
        </div>
      </section>
      <Storage />
      <Robot />
      <p class="row hint">
        Wormery {VERSION}
        <button type="button" class="link" onClick={() => attempt(addManual())}>
          {t("addManual")}
        </button>
      </p>
    </div>
  );
}

function Storage(): JSX.Element {
  const [asked, setAsked] = useState(0);
  const [faults, setFaults] = useState<string[]>([]);
  const { value } = useLoaded(
    () => Promise.all([navigator.storage.estimate(), navigator.storage.persisted()]),
    [revision.value, asked],
  );
  const [{ usage = 0, quota = 1 } = {}, persisted] = value ?? [];
  const check = async (): Promise<void> => {
    const found = await wormery.check();
    setFaults(found);
    if (found.length === 0) tell(t("whole"));
  };
  const repair = async (): Promise<void> => {
    const { lost } = await wormery.repair();
    setFaults([]);
    tell(t("repaired", { n: lost }));
  };
  return (
    <section class="card">
      <h2>{t("storage")}</h2>
      <label class="progress">
        <progress max={quota} value={usage} />
        <span>{t("usage", { used: formatBytes(usage), quota: formatBytes(quota) })}</span>
      </label>
      <p>{t(persisted ? "persisted" : "notPersisted")}</p>
      <p>{lastExport.value > 0 ? t("lastExport", { when: formatWhen(lastExport.value) }) : t("neverExported")}</p>
      {faults.map((fault) => (
        <Alert key={fault} text={fault} />
      ))}
      <div class="row">
        <Button
          icon="download"
          disabled={!sites.value?.some(({ source }) => !source)}
          onClick={() => attempt(exportPack("wormery"))}
        >
          {t("exportAll")}
        </Button>
        {persisted === false && (
          <Button onClick={() => attempt(navigator.storage.persist().then(() => setAsked(asked + 1)))}>
            {t("askPersist")}
          </Button>
        )}
        <Button onClick={() => attempt(faults.length > 0 ? repair() : check())}>
          {t(faults.length > 0 ? "repair" : "checkIndex")}
        </Button>
      </div>
    </section>
  );
}

function Robot(): JSX.Element {
  const input = (field: keyof Network, type: "text" | "url" | "password", placeholder = ""): JSX.Element => {
    const save = (element: HTMLInputElement): void => {
      if (element.reportValidity()) network.value = { ...network.value, [field]: element.value.trim() || undefined };
    };
    const shared = { placeholder, autocomplete: "off", defaultValue: network.value[field] ?? "" };
    return <input {...shared} type={type as "text"} onChange={(event) => save(event.currentTarget)} />;
  };
  return (
    <section class="card">
      <h2>{t("robot")}</h2>
      <Field label={t("contact")} hint={t("contactHint")}>
        {input("contact", "text")}
      </Field>
      <Field label={t("blockList")} hint={t("blockListHint")}>
        <Lines value={blockList.value} onChange={(lines) => (blockList.value = lines)} />
      </Field>
      <details open={!hasOwnProxy}>
        <summary>{t("proxy")}</summary>
        <p>{t(hasOwnProxy ? "ownProxy" : "needProxy")}</p>
        {!hasOwnProxy && <pre>wormery serve --allow-origin {location.origin}</pre>}
        <form class="fields" onSubmit={(event) => event.preventDefault()}>
          <Field label={t("proxyServer")}>{input("server", "url", "http://127.0.0.1:7420")}</Field>
          <Field label={t("proxyToken")}>{input("token", "password")}</Field>
        </form>
        <Field label={t("corsProxy")}>{input("corsProxy", "url", "https://proxy.example/?url=")}</Field>
        {!hasProxy.value && <p class="hint">{t("lapses")}</p>}
      </details>
    </section>
  );
}
