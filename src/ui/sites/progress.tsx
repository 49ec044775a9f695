import type { JSX } from "preact";
import { pathOf } from "../../url/address.ts";
import { crawls, samples, worms } from "../state/engine.ts";
import { formatWhen, t } from "../state/text.ts";

/** Answers a second, for each second of the chart. */
function ratesOf(site: string): number[] {
  const own = samples.get(site) ?? [];
  return own.slice(1).map(({ at, visited }, n) => ((visited - own[n].visited) * 1000) / (at - own[n].at));
}

function recentRate(site: string): number {
  const recent = ratesOf(site).slice(-10);
  return recent.reduce((sum, rate) => sum + rate, 0) / Math.max(1, recent.length);
}

export function ProgressBar({ site }: { site: string }): JSX.Element | null {
  const crawl = crawls.value.find((each) => each.site === site);
  if (!crawl) return null;
  const left = crawl.pages < crawl.maxPages ? Math.min(crawl.waiting, crawl.maxPages - crawl.pages) : crawl.waiting;
  const rate = recentRate(site);
  const estimate =
    rate > 0 && left > 0 && t("endsAt", { when: formatWhen(Date.now() + Math.max(2000, (1000 * left) / rate)) });
  return (
    <label class="progress">
      <progress max={Math.max(1, crawl.visited + left)} value={crawl.visited} />
      <span class="hint">
        {[t("fetchedOf", { done: crawl.visited, n: crawl.visited + left }), estimate].filter(Boolean).join(" · ")}
      </span>
    </label>
  );
}

const CHART = { seconds: 60, height: 40 };

export function LiveView({ site }: { site: string }): JSX.Element | null {
  if (!crawls.value.some((crawl) => crawl.site === site)) return null;
  const rates = ratesOf(site);
  const highest = Math.max(1, ...rates) * 1.1;
  const start = CHART.seconds - rates.length + 1;
  const points = rates.map((rate, n) => `${start + n},${CHART.height * (1 - rate / highest)}`).join(" ");
  const label = t("perSecond", { rate: Math.round(recentRate(site) * 10) / 10 });
  return (
    <div class="live">
      <section class="card">
        <h2>{label}</h2>
        <svg
          class="chart"
          viewBox={`0 0 ${CHART.seconds} ${CHART.height}`}
          preserveAspectRatio="none"
          role="img"
          aria-label={label}
        >
          <polygon points={`${start},${CHART.height} ${points} ${CHART.seconds},${CHART.height}`} />
          <polyline points={points} />
        </svg>
      </section>
      <section class="card">
        <h2>{t("worms")}</h2>
        <ol class="worms">
          {worms.value.map(({ tasks, url }, n) => (
            <li key={n}>
              <span class="path">
                {tasks > 0 ? t("wormTasks", { n: tasks }) : t("wormIdle")} · {pathOf(url)}
              </span>
            </li>
          ))}
        </ol>
      </section>
    </div>
  );
}
