import fs from "node:fs";

/** Runs `work`, and gives with its result the most memory, in MB, that the page's process held meanwhile. Linux only. */
export async function withPeakMemory(context, work) {
  const session = await context.browser().newBrowserCDPSession();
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
