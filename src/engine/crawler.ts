/** Turns a user's requests into sites and runs. */
import type { Library } from "../catalog/library.ts";
import { DEFAULT_RULES, makeSite, type Rules, type Site } from "../catalog/site.ts";
import { fingerprint } from "../codec/hash.ts";
import { groupBy } from "../codec/maps.ts";
import { Batches } from "../crawl/batches.ts";
import type { Clock } from "../crawl/clock.ts";
import type { Reply } from "../crawl/fetcher.ts";
import { Hosts } from "../crawl/hosts.ts";
import type { WormPool } from "../crawl/pool.ts";
import { Run, type RunOptions } from "../crawl/run.ts";
import { Scope } from "../crawl/scope.ts";
import { type Survey, Surveyor } from "../crawl/survey.ts";
import { folderOf, hostOf, pathOf, readable, seedCandidates } from "../url/address.ts";
import { keyOf } from "../url/identity.ts";
import { type CrawlOptions, defined } from "./arguments.ts";
import type { CrawlProgress } from "./events.ts";
import { addSummaries, type CrawlSummary } from "./summary.ts";

/** One site to run. */
export interface Order extends RunOptions {
  site: Site;
}

/** Of many addresses on one host, only the first few get a checking visit. */
const SURVEYS_PER_HOST = 8;
/** How long a checking visit's replies stay good for the crawl that follows it. */
const SURVEY_MS = 5 * 60_000;

export class Crawler {
  blockList: readonly string[] = [];
  private readonly clock: Clock;
  private readonly pool: WormPool;
  private readonly hosts: Hosts;
  private readonly runs = new Map<string, { run: Run; done: Promise<void> }>();
  private readonly batches = new WeakMap<Library, Batches>();
  private lastSurvey: { at: number; survey: Survey; replies: Map<number, Reply> } | undefined;

  constructor(clock: Clock, pool: WormPool) {
    this.clock = clock;
    this.pool = pool;
    this.hosts = new Hosts(clock, pool);
  }

  async inspect(typed: string): Promise<Survey> {
    const surveyor = new Surveyor(this.hosts, this.pool, "polite", this.blockList);
    const survey = await surveyor.survey(typed, true);
    this.lastSurvey = { at: this.clock.now(), survey, replies: surveyor.replies };
    return survey;
  }

  /** One order for each host among the seeds. Throws, having stored nothing, if none of them can be reached. */
  async plan(sites: readonly Site[], { seeds, refresh, ...changes }: CrawlOptions): Promise<Order[]> {
    // Other rules stay with a site until they are changed. These two speak for one call, so that no pack can set them.
    const rules = { pace: DEFAULT_RULES.pace, maxPages: DEFAULT_RULES.maxPages, ...defined(changes) };
    const bySeed = new Map(
      sites
        .filter((site) => site.kind === "crawled")
        .flatMap((site) => site.rules.seeds.map((seed) => [keyOf(seed), site])),
    );
    const knownSite = (typed: string): Site | undefined =>
      seedCandidates(typed)
        .map((url) => bySeed.get(keyOf(url)))
        .find(Boolean);
    const byHost = groupBy(
      seeds.filter((seed) => !knownSite(seed)),
      (seed) => hostOf(seedCandidates(seed)[0]),
    );
    const surveyed = await Promise.all([...byHost.values()].map((own) => this.surveyHost(own, rules)));
    const known = [...new Set(seeds.flatMap((seed) => knownSite(seed) ?? []))];
    if (known.length === 0 && surveyed.every((each) => "error" in each)) throw surveyed[0].error;

    const wanted = [...known.map((site) => ({ site: structuredClone(site), replies: undefined })), ...surveyed];
    const orders = new Map<string, Order>();
    for (const { site, replies } of wanted) {
      const existing = orders.get(site.id)?.site ?? sites.find(({ id }) => id === site.id);
      const both = (field: "seeds" | "roots"): string[] => [
        ...new Set([...(existing?.rules[field] ?? []), ...site.rules[field]]),
      ];
      const merged = {
        ...(existing ?? site),
        rules: { ...(existing ?? site).rules, seeds: both("seeds"), roots: both("roots"), ...rules },
      };
      const unfinished = existing && (existing.counts.queued > 0 || existing.state !== "done");
      orders.set(site.id, { site: merged, replies, refresh: refresh ?? (existing && (unfinished ? "due" : "all")) });
    }
    return [...orders.values()];
  }

  /** Runs the orders side by side, and then brings the index to rest. A site that is already running is joined. */
  async run(library: Library, orders: readonly Order[], paused: AbortSignal): Promise<CrawlSummary> {
    const scopes = await Promise.all(orders.map(({ site }) => Scope.of(site.rules, this.blockList)));
    const started = orders.map((order, n) => this.runs.get(order.site.id) ?? this.start(library, order, scopes[n]));
    // The user may have paused during the checking visit, or the wait for the lock.
    if (paused.aborted) for (const { run } of started) run.stop();
    const results = await Promise.allSettled(started.map(({ done }) => done));
    const failure = results.find((result) => result.status === "rejected");
    // Merging and deriving need the memory that the worms hold.
    if (this.runs.size === 0) this.pool.dismissIdle();
    if (!library.writer.failure) await library.rest();
    if (failure) throw failure.reason;
    return addSummaries(started.map(({ run }) => summaryOf(run)));
  }

  /** Resolves once the runs have ended. */
  async stop(site?: string): Promise<void> {
    const stopping = [...this.runs].filter(([id]) => site === undefined || id === site).map(([, running]) => running);
    for (const { run } of stopping) run.stop();
    await Promise.allSettled(stopping.map(({ done }) => done));
  }

  progress(): CrawlProgress[] {
    return Array.from(this.runs.values(), ({ run }) => {
      const { id, name, counts, rules } = run.site;
      return {
        site: id,
        name,
        pages: run.recorder.pages,
        committed: counts.indexed,
        visited: run.visited,
        waiting: run.waiting,
        maxPages: rules.maxPages,
      };
    });
  }

  private start(library: Library, order: Order, scope: Scope): { run: Run; done: Promise<void> } {
    const { id, rules } = order.site;
    if (!library.catalog.site(id)) library.catalog.manifest.sites.push(order.site);
    const site = Object.assign(library.catalog.site(id) ?? order.site, { rules });
    const stopAll = (error: unknown): void => {
      for (const { run } of this.runs.values()) run.stop({ error });
    };
    const batches = this.batches.get(library) ?? new Batches(library, stopAll);
    this.batches.set(library, batches);
    const run = new Run(
      site,
      scope,
      { library, batches, pool: this.pool, hosts: this.hosts, clock: this.clock },
      order,
    );
    const running = { run, done: run.run().finally(() => this.runs.delete(id)) };
    this.runs.set(id, running);
    return running;
  }

  /** A host that cannot be reached still becomes a site beside the others, so that its seeds end with a reason. */
  private async surveyHost(
    seeds: readonly string[],
    rules: Partial<Rules>,
  ): Promise<{ site: Site; replies: Map<number, Reply>; error?: unknown }> {
    const surveyor = new Surveyor(this.hosts, this.pool, rules.pace ?? "polite", this.blockList);
    const surveys: Pick<Survey, "url" | "root" | "title">[] = [];
    let failure: { error: unknown } | undefined;
    for (const [n, seed] of seeds.entries()) {
      const [url] = seedCandidates(seed);
      const unvisited = { url, root: folderOf(url), title: "" };
      const recent = this.takeSurvey(url);
      for (const [key, reply] of recent?.replies ?? []) surveyor.replies.set(key, reply);
      try {
        surveys.push(
          recent?.survey ?? (n < SURVEYS_PER_HOST && !failure ? await surveyor.survey(seed, false) : unvisited),
        );
      } catch (error) {
        if (n === 0) failure = { error };
        surveys.push(unvisited);
      }
    }
    const roots = rules.roots ?? [...new Set(surveys.map(({ root }) => root))];
    const place = hostOf(roots[0]) + readable(pathOf(roots[0])).replace(/\/$/, "");
    const own = { ...DEFAULT_RULES, seeds: [...new Set(surveys.map(({ url }) => url))], roots };
    const site = makeSite(
      fingerprint(place).toString(36),
      (seeds.length === 1 && surveys[0].title) || place,
      "crawled",
      own,
      this.clock.now(),
    );
    return { site, replies: surveyor.replies, ...failure };
  }

  private takeSurvey(url: string): Crawler["lastSurvey"] {
    const last = this.lastSurvey;
    if (last?.survey.url !== url || this.clock.now() - last.at > SURVEY_MS) return undefined;
    this.lastSurvey = undefined;
    return last;
  }
}

function summaryOf({ site, recorder }: Run): CrawlSummary {
  return {
    ...site.counts,
    ...recorder.tally,
    sites: [site.id],
    finished: site.state === "done",
    notices: site.notices,
  };
}
