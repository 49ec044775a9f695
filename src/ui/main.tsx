import { effect } from "@preact/signals";
import { render } from "preact";
import type { BrowserWormery } from "../platform/browser/open.ts";
import { App } from "./app.tsx";
import { startBackground } from "./state/background.ts";
import { acceptFiles } from "./state/drop.ts";
import { hasOwnProxy, wormery } from "./state/engine.ts";
import { network, theme } from "./state/preferences.ts";
import { navigate, route } from "./state/route.ts";
import { loadWords, t } from "./state/text.ts";
import { registerServiceWorker } from "./state/updates.ts";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/search.css";
import "./styles/sites.css";
import "./styles/reader.css";

declare global {
  interface Window {
    wormery: BrowserWormery;
  }
}

function Insecure(): preact.JSX.Element {
  return (
    <main class="page narrow">
      <h1>{t("insecureTitle")}</h1>
      <p>{t("insecure", { origin: location.origin })}</p>
    </main>
  );
}

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

if (isSecureContext) {
  window.wormery = wormery;
  // `wormery serve --token` prints its address with the token after the #, which no server or log sees.
  const token = new URLSearchParams(route.peek().hash).get("token");
  if (token !== null && hasOwnProxy) {
    if (!network.value.server) network.value = { ...network.value, token };
    navigate({ ...route.peek(), hash: undefined }, "replace");
  }
  startBackground();
  acceptFiles();
  // Without it the app still works for as long as its host is up.
  registerServiceWorker().catch(() => {});
}

const root = document.getElementById("app") ?? document.body;
void loadWords()
  .catch(() => {})
  .then(() => render(isSecureContext ? <App /> : <Insecure />, root));
