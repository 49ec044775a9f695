// Many slow hosts at the default pace, against what that pace allows.
import { runJson, startServe } from "../support/command.js";
import { call, fresh, inBrowser } from "./browser.js";
import { figure, percent, printTable, timed } from "./figures.js";

const [HOSTS, PAGES, PER_SECOND] = [50, 250, 10];

export async function hosts(data) {
  const seeds = await data.generate({ count: HOSTS, pages: PAGES, latency: 100, words: 500 });
  const server = await startServe(["--allow-private", "127.0.0.1"]);
  const app = await inBrowser(fresh(data.scratch("profile")), server.url, (page) =>
    call(page, "crawl", { seeds }),
  ).finally(server.stop);
  const command = await timed(() => runJson(["crawl", ...seeds, "--out", data.scratch("hosts.wormpack")]));
  const rows = Object.entries({ App: app, Command: command }).map(([name, { result, ms }]) => {
    const rate = (result.indexed * 1000) / ms;
    return [name, result.indexed, figure(rate), percent(rate / (HOSTS * PER_SECOND))];
  });
  printTable(`${HOSTS} hosts with 100 ms of latency`, ["", "Pages", "Pages a second", "Of what the pace allows"], rows);
}
