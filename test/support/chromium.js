import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright";

export function findOnPath(...names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find((file) => fs.existsSync(file));
}

/** The browser that CHROMIUM names, or one on PATH, or Playwright's own. */
export function findChromium() {
  const own = fs.existsSync(chromium.executablePath()) ? chromium.executablePath() : undefined;
  return process.env.CHROMIUM || findOnPath("chromium", "chromium-browser", "google-chrome") || own;
}

export const QUIET = [
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--no-proxy-server",
];

/** With an on-disk profile: Playwright's default context keeps IndexedDB in memory. */
export function launchChromium(profile, options = {}) {
  return chromium.launchPersistentContext(profile, {
    executablePath: findChromium(),
    viewport: { width: 1200, height: 800 },
    locale: "en-US",
    ...options,
    args: [...QUIET, ...(options.args ?? [])],
  });
}
