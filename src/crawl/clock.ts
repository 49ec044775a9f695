export interface Clock {
  /** Milliseconds since 1970. */
  now(): number;
  /** Resolves after `ms`, or as soon as `signal` aborts. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

/** A signal gets one listener for all its sleepers, since Node warns on the terminal when it has more than ten. */
const sleepers = new WeakMap<AbortSignal, Set<() => void>>();

function sleepersOf(signal: AbortSignal): Set<() => void> {
  const own = sleepers.get(signal) ?? new Set();
  if (!sleepers.has(signal)) signal.addEventListener("abort", () => own.forEach((wake) => wake()));
  sleepers.set(signal, own);
  return own;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) =>
    new Promise((resolve) => {
      const others = signal && sleepersOf(signal);
      const wake = (): void => {
        clearTimeout(timer);
        others?.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, signal?.aborted ? 0 : ms);
      others?.add(wake);
    }),
};

/** Lets any number of tasks wait for the next time that something happens. */
export class Bell {
  private waiting: (() => void)[] = [];

  next(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  ring(): void {
    if (this.waiting.length === 0) return;
    const woken = this.waiting;
    this.waiting = [];
    for (const wake of woken) wake();
  }
}
