/** Shorter words are mostly function words, which any prose repeats. */
const SHORTEST_WORD = 4;
/** A word counts as stuffed beyond this many uses plus this share of the page's prose. */
const FREE_USES = 8;
const FREE_SHARE = 0.07;

/** Measures how much of a page's prose is one word or another said over and over. */
export class StuffingGauge {
  private counts = new Int32Array(1 << 10);
  private readonly used: number[] = [];
  private words = 0;

  add(term: number, length: number): void {
    this.words++;
    if (length < SHORTEST_WORD) return;
    if (term >= this.counts.length) {
      const larger = new Int32Array(term * 2);
      larger.set(this.counts);
      this.counts = larger;
    }
    if (this.counts[term]++ === 0) this.used.push(term);
  }

  /** The percentage of the prose that is excess repetition. Starts the next page. */
  take(): number {
    const allowed = FREE_USES + this.words * FREE_SHARE;
    let excess = 0;
    for (const term of this.used) {
      excess += Math.max(0, this.counts[term] - allowed);
      this.counts[term] = 0;
    }
    const percent = excess === 0 ? 0 : Math.round((100 * excess) / this.words);
    this.used.length = this.words = 0;
    return percent;
  }
}
