import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { Button, Explanation } from "./parts/controls.tsx";
import { Icon, type IconName } from "./parts/icon.tsx";
import { lazy } from "./parts/lazy.tsx";
import { Link } from "./parts/links.tsx";
import { SearchBox } from "./search/box.tsx";
import { Home } from "./search/home.tsx";
import { Results } from "./search/results.tsx";
import { prompt } from "./state/actions.ts";
import { newsCount } from "./state/background.ts";
import { isDragging } from "./state/drop.ts";
import { crawls, isCrawling, message, transfer } from "./state/engine.ts";
import { type Route, route } from "./state/route.ts";
import { t } from "./state/text.ts";
import { applyUpdate } from "./state/updates.ts";

const Reader = lazy(async () => (await import("./reader/reader.tsx")).Reader);
const AddSite = lazy(async () => (await import("./sites/add.tsx")).AddSite);
const Prompts = lazy(async () => (await import("./sites/prompts.tsx")).Prompts);
const VIEWS = new Map([
  ["sites", lazy(async () => (await import("./sites/sites.tsx")).Sites)],
  ["crawl", lazy(async () => (await import("./sites/crawl.tsx")).Crawl)],
  ["news", lazy(async () => (await import("./sites/news.tsx")).News)],
  ["settings", lazy(async () => (await import("./sites/settings.tsx")).Settings)],
]);

function screenOf({ read, add, shared, view, q }: Route): () => JSX.Element | null {
  if (read) return Reader;
  if (add || shared) return AddSite;
  return VIEWS.get(view ?? "") ?? (q?.trim() ? Results : Home);
}

export function App(): JSX.Element {
  const Screen = screenOf(route.value);
  // The box stays one element on every screen, so it keeps its focus and any composition when results appear.
  return (
    <div class={`shell ${Screen === Home ? "at-home" : ""}`}>
      <header>
        <Link to={{}} class="brand" aria-label="Wormery">
          <img src="./icon.svg" alt="" />
          <span>Wormery</span>
        </Link>
        <SearchBox isHome={Screen === Home} />
        <nav aria-label={t("menu")}>
          <Activity />
          <Tab view="sites" icon="sites" label={t("sites")} />
          <Tab view="news" icon="news" label={t("news")} count={newsCount.value} />
          <Tab view="settings" icon="settings" label={t("settings")} />
        </nav>
      </header>
      <main>
        <Screen />
      </main>
      {(prompt.value || route.value.pack) && <Prompts />}
      <Messages />
    </div>
  );
}

function Tab({
  view,
  icon,
  label,
  count = 0,
}: {
  view: string;
  icon: IconName;
  label: string;
  count?: number;
}): JSX.Element {
  return (
    <Link to={{ view }} class="tab" title={label} aria-current={route.value.view === view ? "page" : undefined}>
      <Icon name={icon} />
      <span class="tab-label">{label}</span>
      {count > 0 && <span class="badge">{count > 99 ? "99+" : count}</span>}
    </Link>
  );
}

function Activity(): JSX.Element | null {
  const running = crawls.value;
  if (running.length === 0) return null;
  const pages = running.reduce((sum, crawl) => sum + crawl.pages, 0);
  return (
    <Link
      to={running.length === 1 ? { view: "crawl", site: running[0].site } : { view: "sites" }}
      class="tab activity"
      title={t("crawling")}
    >
      <span class="spinner" />
      <span class="tab-label">{t("pages", { n: pages })}</span>
    </Link>
  );
}

const MESSAGE_MS = 5000;

function Messages(): JSX.Element {
  const shown = message.value;
  const moving = transfer.value;
  const dismiss = (): void => {
    message.value = undefined;
  };
  useEffect(() => {
    const timer = shown && !shown.isError ? setTimeout(dismiss, MESSAGE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <aside class="messages" aria-live="polite" aria-label={t("messages")}>
      {isDragging.value && <div class="drop">{t("dropHere")}</div>}
      {moving && (
        <label class="toast">
          {t(`${moving.kind}ing`)}
          {moving.total > 0 ? <progress max={moving.total} value={moving.done} /> : <progress />}
        </label>
      )}
      {applyUpdate.value && (
        <div class="toast">
          {t(isCrawling.value ? "updateLater" : "updateReady")}
          <Button kind="primary" onClick={applyUpdate.value} disabled={isCrawling.value || moving !== undefined}>
            {t("update")}
          </Button>
        </div>
      )}
      {shown && (
        <div class={`toast ${shown.isError ? "error" : ""}`} role={shown.isError ? "alert" : undefined}>
          {shown.isError ? <Explanation text={shown.text} /> : shown.text}
          <Button kind="quiet" icon="close" label={t("dismiss")} onClick={dismiss} />
        </div>
      )}
    </aside>
  );
}
