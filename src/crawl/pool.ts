import { messageOf, WormeryError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import type { BuiltSegment } from "../segment/format.ts";
import type { Failure, FetchRequest, Reply } from "./fetcher.ts";
import type { Job, Verdict, Visit } from "./visit.ts";
import type { Worm } from "./worm.ts";

export type RemoteWorm = {
  [Method in keyof Worm]: (...args: Parameters<Worm[Method]>) => Promise<Awaited<ReturnType<Worm[Method]>>>;
};

/** Starts a worm on a thread of its own. `onCrash` is called if that thread dies. */
export type WormSpawner = (onCrash: (error: unknown) => void) => { worm: RemoteWorm; terminate(): void };

/** What a worm is doing. */
export interface WormStatus {
  tasks: number;
  url: string;
}

/** One worm's thread. Once it has crashed or hung, every call on it fails. */
export class WormHandle {
  url = "";
  /** Verdicts that the worm has not been told yet. They go with its next visit or flush. */
  readonly verdicts: Verdict[] = [];
  death: WormeryError | undefined;
  private readonly thread: ReturnType<WormSpawner>;
  private readonly pending = new Set<(error: Error) => void>();
  private readonly patienceMs: number;
  private watchdog: ReturnType<typeof setInterval> | undefined;
  private answers = 0;

  constructor(spawn: WormSpawner, patienceMs: number) {
    this.thread = spawn((error) => this.kill(`A worm crashed: ${messageOf(error)}`));
    this.patienceMs = patienceMs;
  }

  get tasks(): number {
    return this.pending.size;
  }

  call<T>(work: (worm: RemoteWorm) => Promise<T>): Promise<T> {
    if (this.death) return Promise.reject(this.death);
    this.watch();
    return new Promise<T>((resolve, reject) => {
      this.pending.add(reject);
      void work(this.thread.worm)
        .then(resolve, reject)
        .finally(() => {
          this.pending.delete(reject);
          this.answers++;
        });
    });
  }

  visit(job: Job): Promise<Visit> {
    this.url = job.url;
    return this.vital((worm) => worm.visit(job, this.verdicts.splice(0)));
  }

  flush(): Promise<BuiltSegment | undefined> {
    return this.vital((worm) => worm.flush(this.verdicts.splice(0)));
  }

  endRun(run: number): void {
    this.call((worm) => worm.endRun(run)).catch(() => {});
  }

  /** A call whose failure would leave the worm's segment incomplete, and so ends the worm. */
  private vital<T>(work: (worm: RemoteWorm) => Promise<T>): Promise<T> {
    return this.call(work).catch((error: unknown) => {
      this.kill(`A worm failed: ${messageOf(error)}`);
      throw error;
    });
  }

  kill(reason: string): void {
    if (this.death) return;
    this.death = new WormeryError("unreadable", reason);
    clearInterval(this.watchdog);
    this.thread.terminate();
    for (const reject of this.pending) reject(this.death);
    this.pending.clear();
  }

  /** Counts checks rather than time, so that a frozen tab or a sleeping laptop does not pass for a hung worm. */
  private watch(): void {
    const checks = 8;
    let seen = this.answers;
    let silent = 0;
    this.watchdog ??= setInterval(() => {
      silent = this.answers === seen && this.pending.size > 0 ? silent + 1 : 0;
      seen = this.answers;
      if (silent > checks) this.kill("A worm hung, and was replaced.");
    }, this.patienceMs / checks);
  }
}

/** Past six, the wormboy and the storage are the limit, and each worm costs memory. */
export function wormsFor(cores: number): number {
  return Math.max(2, Math.min(6, cores - 1));
}

/** Worms start when there is work for them, and a dead one is replaced. */
export class WormPool {
  readonly size: number;
  private readonly spawn: WormSpawner;
  private readonly patienceMs: number;
  private readonly retired = new WeakSet<WormHandle>();
  private handles: WormHandle[] = [];

  constructor(spawn: WormSpawner, size: number, patienceMs: number = LIMITS.wormMs) {
    this.spawn = spawn;
    this.size = size;
    this.patienceMs = patienceMs;
  }

  get alive(): readonly WormHandle[] {
    if (this.handles.some((handle) => handle.death)) this.handles = this.handles.filter((handle) => !handle.death);
    return this.handles;
  }

  /** The least busy worm. */
  pick(): WormHandle {
    const able = this.alive.filter((handle) => !this.retired.has(handle));
    const least = able.reduce<WormHandle | undefined>(
      (best, handle) => (best && best.tasks <= handle.tasks ? best : handle),
      undefined,
    );
    if (least && (least.tasks === 0 || able.length >= this.size)) return least;
    this.handles.push(new WormHandle(this.spawn, this.patienceMs));
    return this.handles[this.handles.length - 1];
  }

  /** Gives long work a worm of its own, and ends that worm afterwards. */
  apart<T>(work: (worm: RemoteWorm) => Promise<T>): Promise<T> {
    const handle = new WormHandle(this.spawn, this.patienceMs);
    return handle.call(work).finally(() => handle.kill("Its work is done."));
  }

  fetch(request: FetchRequest): Promise<Reply | Failure> {
    return this.pick()
      .call((worm) => worm.fetch(request))
      .catch(lostWorm);
  }

  status(): WormStatus[] {
    return this.alive.map(({ tasks, url }) => ({ tasks, url }));
  }

  /** Gives no more work to the present worms, whose settings are out of date. They finish what they have. */
  retire(): void {
    for (const handle of this.handles) this.retired.add(handle);
  }

  /** Ends the worms that have no call under way. No crawl may be running, since they would lose its pages. */
  dismissIdle(): void {
    for (const handle of this.handles) if (handle.tasks === 0) handle.kill("The worms were dismissed.");
  }

  /** Ends every worm and frees its memory. */
  dismiss(): void {
    for (const handle of this.handles) handle.kill("The worms were dismissed.");
  }
}

/** What a dead worm was fetching is tried again, like any passing fault. */
export function lostWorm(error: unknown): Failure {
  return { failure: "worm", message: messageOf(error) };
}
