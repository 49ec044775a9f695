import type { WormeryEvent } from "../engine/index.ts";
import { counted, formatBytes } from "./terminal.ts";

const BAR = 24;
/** A log gets a line this often; a terminal has its one line redrawn. */
const LOG_MS = 5000;

function bar(done: number, total: number): string {
  const filled = Math.round((BAR * done) / Math.max(1, total));
  return process.stderr.isTTY ? `${"█".repeat(filled)}${"░".repeat(BAR - filled)} ` : "";
}

/** Shows progress on standard error. `end` clears it. */
export function progressMeter(): { show: (event: WormeryEvent) => void; end: () => void } {
  const started = Date.now();
  let logged = started;
  const lineOf = (event: WormeryEvent): string | undefined => {
    if (event.type === "transfer") {
      return event.total === 0
        ? `${counted(event.done, "page")} indexed`
        : `${bar(event.done, event.total)}${formatBytes(event.done)} of ${formatBytes(event.total)}`;
    }
    if (event.type !== "progress" || event.crawls.length === 0) return undefined;
    const sum = (field: "committed" | "visited" | "waiting"): number =>
      event.crawls.reduce((total, crawl) => total + crawl[field], 0);
    const rate = Math.round((sum("visited") * 1000) / (Date.now() - started));
    return `${bar(sum("visited"), sum("visited") + sum("waiting"))}${counted(sum("committed"), "page")} committed, ${sum("waiting")} waiting, ${rate} a second`;
  };
  return {
    show(event) {
      const line = lineOf(event);
      if (line === undefined) return;
      if (process.stderr.isTTY) process.stderr.write(`\r${line.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`);
      else if (Date.now() - logged >= LOG_MS) {
        logged = Date.now();
        process.stderr.write(`${line}\n`);
      }
    },
    end() {
      if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
    },
  };
}
