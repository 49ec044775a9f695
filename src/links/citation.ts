import type { LinkGraph } from "./graph.ts";

const DAMPING = 0.85;
const ROUNDS = 25;

/**
 * The weighted citation index: PageRank in which a discounted link passes on only its worth, and the rest
 * is lost rather than shared among the page's other links. A page that nothing cites has 1.
 */
export function citationIndex({ starts, targets, worth }: LinkGraph): Float64Array {
  const count = starts.length - 1;
  const shares = new Float32Array(targets.length);
  // Several links to one page count as the best of them.
  const best = new Int32Array(count).fill(-1);
  for (let node = 0; node < count; node++) {
    for (let edge = starts[node]; edge < starts[node + 1]; edge++) {
      const rival = best[targets[edge]];
      if (rival < starts[node] || worth[edge] > worth[rival]) best[targets[edge]] = edge;
    }
    let total = 0;
    for (let edge = starts[node]; edge < starts[node + 1]; edge++)
      if (best[targets[edge]] === edge) total += worth[edge];
    for (let edge = starts[node]; edge < starts[node + 1]; edge++) {
      if (best[targets[edge]] === edge) shares[edge] = (DAMPING * worth[edge]) / Math.max(1, total);
    }
  }

  let ranks = new Float64Array(count).fill(1);
  for (let round = 0; round < ROUNDS; round++) {
    const next = new Float64Array(count).fill(1);
    for (let node = 0; node < count; node++) {
      const passed = authority(ranks[node]);
      for (let edge = starts[node]; edge < starts[node + 1]; edge++) next[targets[edge]] += passed * shares[edge];
    }
    ranks = next;
  }
  return ranks;
}

/** What a page passes on. Merely existing is worth little, so that a farm of uncited pages lifts nothing far. */
export function authority(rank: number): number {
  return rank - 0.7;
}
