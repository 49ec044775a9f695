// The built app in Chromium.
import { AxeBuilder } from "@axe-core/playwright";
import { expect, onTestFinished } from "vitest";
import { launchChromium } from "./chromium.js";
import { startServe } from "./command.js";
import { scratch } from "./engine.ts";

export async function serveApp(flags = ["--allow-private", "127.0.0.1"]) {
  const server = await startServe(flags);
  onTestFinished(server.stop);
  return server;
}

/** Any console error fails the test, unless it matches `expected`: a browser logs each request that fails. */
export async function openBrowser(url, { profile = scratch("profile"), expected = /$^/, ...options } = {}) {
  const context = await launchChromium(profile, options);
  const errors = [];
  context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  context.on("weberror", (error) => errors.push(String(error.error())));
  context.setDefaultTimeout(30_000);
  onTestFinished(async () => {
    await context.close();
    expect(errors.filter((error) => !expected.test(error))).toEqual([]);
  });
  const [page] = context.pages();
  await page.goto(url);
  return page;
}

export const call = (page, method, ...args) =>
  page.evaluate(([name, values]) => window.wormery[name](...values), [method, args]);
export const box = (page) => page.getByRole("searchbox");
export const press = (page, name) => page.getByRole("button", { name, exact: true }).last().click();
export const see = (page, text) => page.getByText(text).first().waitFor();
export const eventually = (read) => expect.poll(read, { timeout: 30_000 });
export const hitTitles = (page) => page.locator(".hit-link").allTextContents();
export const offlineReady = (page) => page.waitForFunction(() => navigator.serviceWorker.controller !== null);

export async function paste(page, address) {
  await box(page).fill(address);
  await box(page).press("Enter");
}

export async function expectAccessible(page) {
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    expect(
      violations.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    ).toEqual([]);
  }
}

/** A page that is answered only once `open` is called. */
export function gate(page) {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  onTestFinished(open);
  return { open: () => open(), route: () => opened.then(() => page) };
}
