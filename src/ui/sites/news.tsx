import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Alert, Button, Check, Empty } from "../parts/controls.tsx";
import { useLoaded, useTitle } from "../parts/hooks.ts";
import { Link, shownUrl } from "../parts/links.tsx";
import { attempt, revision, wormery } from "../state/engine.ts";
import { lastLook, notifies, type SavedSearch, savedSearches, unseenChanges } from "../state/preferences.ts";
import { formatWhen, t } from "../state/text.ts";

const SHOWN = 200;

export function News(): JSX.Element {
  useTitle(t("news"));
  const [since] = useState(lastLook.peek());
  const { value: changes, error } = useLoaded(() => wormery.changes(since), [revision.value]);
  useEffect(() => {
    if (!changes) return;
    lastLook.value = Date.now();
    unseenChanges.value = 0;
  }, [changes, unseenChanges.value]);
  const setNotifies = async (on: boolean): Promise<void> => {
    notifies.value = on && (await Notification.requestPermission()) === "granted";
  };
  return (
    <div class="page">
      <h1>{t("news")}</h1>
      {error !== undefined && <Alert text={error} />}
      {changes?.length === 0 && (
        <Empty icon="news" title={t("noNews")}>
          <p>{t("noNewsHint")}</p>
        </Empty>
      )}
      <ul class="bare">
        {changes?.slice(0, SHOWN).map(({ url, title, kind, at }) => (
          <li key={url} class="row line">
            <span class={`tag ${kind === "new" ? "indexed" : ""}`}>{t(`change_${kind}`)}</span>
            <Link to={{ read: url }}>{title}</Link>
            <span class="path grow">{shownUrl(url)}</span>
            <span class="hint">{formatWhen(at)}</span>
          </li>
        ))}
        {changes && changes.length > SHOWN && <li>{t("andMore", { n: changes.length - SHOWN })}</li>}
      </ul>
      <section>
        <h2>{t("savedSearches")}</h2>
        <p class="hint">{t("savedHint")}</p>
        <ul class="bare">
          {savedSearches.value.map((saved) => (
            <Saved key={saved.query} {...saved} />
          ))}
        </ul>
        {"Notification" in window && (
          <Check checked={notifies.value} onChange={(on) => attempt(setNotifies(on))}>
            {t("notifyMe")}
          </Check>
        )}
      </section>
    </div>
  );
}

function Saved({ query, matches }: SavedSearch): JSX.Element {
  const markRead = (): void => {
    savedSearches.value = savedSearches.value.map((saved) =>
      saved.query === query ? { ...saved, matches: [] } : saved,
    );
  };
  const remove = (): void => {
    savedSearches.value = savedSearches.value.filter((saved) => saved.query !== query);
  };
  return (
    <li class="card">
      <div class="row">
        <h3 class="grow">
          <Link to={{ q: query }}>{query}</Link>
        </h3>
        {matches.length > 0 && <Button onClick={markRead}>{t("markRead")}</Button>}
        <Button onClick={remove}>{t("remove")}</Button>
      </div>
      {matches.length === 0 && <p class="hint">{t("noNewMatches")}</p>}
      <ul class="bare">
        {matches.map(({ url, title }) => (
          <li key={url} class="row line">
            <Link to={{ q: query, read: url }}>{title}</Link>
            <span class="path grow">{shownUrl(url)}</span>
          </li>
        ))}
      </ul>
    </li>
  );
}
