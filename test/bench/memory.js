import fs from "node:fs";
import { setTimeout } from "node:timers/promises";
import { memoryOf } from "./browser.js";

/** Runs `work`, and gives with its result the most memory, in MB, that the page's process held meanwhile. Linux only. */
export async function withPeakMemory(browser, work) {
  const session = await browser.target().createCDPSession();
  const renderers = (await session.send("SystemInfo.getProcessInfo")).processInfo.filter(
    ({ type }) => type === "renderer",
  );
  const held = ({ id }) =>
    fs.existsSync(`/proc/${id}`)
      ? Number(/RssAnon:\s*(\d+)/.exec(fs.readFileSync(`/proc/${id}/status`, "utf8"))?.[1] ?? 0) / 1000
      : 0;
  let peak = 0;
  const timer = setInterval(() => (peak = Math.max(peak, ...renderers.map(held))), 50);
  const result = await work().finally(() => clearInterval(timer));
  return { ...result, peak };
}

/** The most that `memoryOf` gives, asked every two seconds until `work` ends. */
export async function mostAlive(page, work) {
  const ended = work.then(() => true);
  let most = 0;
  // A count waits for every worker, and so for ever for one that ends meanwhile.
  while (!(await Promise.race([ended, setTimeout(2000, false)])))
    most = Math.max(most, await Promise.race([memoryOf(page), setTimeout(15_000, 0, { ref: false })]));
  return most;
}
