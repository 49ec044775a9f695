/**
 * Pages that seem to have gone or turned into something else are judged together at the end of a refresh,
 * since only then can one page's end be told from a whole site's outage.
 */
import type { Ledger } from "../catalog/catalog.ts";
import type { LedgerEntry } from "../catalog/ledger.ts";
import { groupBy } from "../codec/maps.ts";
import { LIMITS } from "../limits.ts";

/** The site's most central pages are rechecked with every refresh, to show that the site itself is there. */
const WITNESSES = 3;
/** This many pages that all became the same thing did not do so one by one. */
const CROWD = 3;
const LENGTH_SLACK = 40;

export interface Departure {
  entry: LedgerEntry;
  /** Records the outcome; with `remove`, the stored text goes too. */
  conclude(remove: boolean): void;
}

/** A page that has become short and different. */
export interface Suspect {
  entry: LedgerEntry;
  title: string;
  checksum: number;
  length: number;
  accept(): void;
  reject(): void;
}

export function witnessesOf(entries: readonly LedgerEntry[]): LedgerEntry[] {
  return entries
    .filter((entry) => entry.checksum !== 0)
    .sort((a, b) => a.depth - b.depth || b.cited - a.cited)
    .slice(0, WITNESSES);
}

export class Departures {
  readonly gone: Departure[] = [];
  readonly moved: (Departure & { target: number })[] = [];
  readonly suspects: Suspect[] = [];
  private readonly witnesses: ReadonlySet<LedgerEntry>;
  private alive = 0;
  private witnessed = false;

  constructor(witnesses: readonly LedgerEntry[]) {
    this.witnesses = new Set(witnesses);
  }

  /** A page that the index holds has answered as a page. */
  confirm(entry: LedgerEntry): void {
    this.alive++;
    this.witnessed ||= this.witnesses.has(entry);
  }

  /** Accepts or rejects each suspect, and returns how many were the same stand-in. */
  judgeSuspects(): number {
    let blocked = 0;
    for (const group of groupBy(this.suspects.splice(0), (suspect) => suspect.title).values()) {
      // A stand-in is the same page each time, but for a reference number. A site that renames its pages is not.
      const [first] = group;
      const wereDistinct = group.some(({ entry }) => entry.title !== first.entry.title);
      const alike = group.filter(
        ({ checksum, length }) =>
          checksum === first.checksum || (wereDistinct && Math.abs(length - first.length) <= LENGTH_SLACK),
      );
      const isWall = alike.length >= CROWD || (alike.length > 1 && this.alive === 0);
      for (const suspect of group) {
        if (isWall) suspect.reject();
        else suspect.accept();
      }
      if (isWall) blocked += group.length;
      else for (const { entry } of group) this.confirm(entry);
    }
    return blocked;
  }

  /** Inside a transaction: removes what has really gone, and returns whether the site seems to be down instead. */
  conclude(ledger: Ledger): boolean {
    const outage = !this.witnessed && this.gone.length > this.alive;
    for (const departure of this.gone.splice(0)) departure.conclude(!outage);
    const moved = this.moved.splice(0);
    const targets = new Map(moved.map(({ entry, target }) => [entry.key, target]));
    const endOf = (start: number): LedgerEntry | undefined => {
      let entry = ledger.get(start);
      for (let hop = 0; entry && hop < LIMITS.redirects; hop++) {
        const next = targets.get(entry.key) ?? (entry.checksum === 0 ? entry.target : 0);
        if (next === 0) return entry;
        entry = ledger.get(next);
      }
      return undefined;
    };
    for (const [end, group] of groupBy(moved, ({ target }) => endOf(target))) {
      // Most of a site sent to one page is a login wall or a parked domain, not a move.
      const herded = group.length >= CROWD && group.length > this.alive;
      for (const departure of group) departure.conclude(end !== undefined && end.checksum !== 0 && !herded);
    }
    return outage;
  }
}
