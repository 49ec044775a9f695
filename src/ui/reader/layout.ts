/** Groups a stored page's flat blocks into the lists, tables and stretches that the reader draws. */
import { type Block, BlockKind, Cell } from "../../page/page.ts";

/** The numbers of the blocks that make one paragraph; a long one is stored in pieces. */
export type Run = number[];

export interface TableCell {
  columns: number;
  isHeader: boolean;
  runs: Run[];
}

export type Unit =
  | { kind: "block"; run: Run }
  | { kind: "list"; ordered: boolean; depth: number; start: number; items: Run[] }
  | { kind: "table"; rows: TableCell[][] };

/** The part of a page that is drawn at one time. */
export interface Stretch {
  units: Unit[];
  /** Its first block, and how many characters it has. */
  first: number;
  length: number;
}

const STRETCH_BLOCKS = 150;
const STRETCH_LENGTH = 30_000;

export function layOut(blocks: readonly Block[]): Stretch[] {
  const stretches: Stretch[] = [];
  /** For each depth, how many numbered items the list there has had. */
  let counts: number[] = [];
  let run: Run = [];
  for (const [n, block] of blocks.entries()) {
    let stretch = stretches.at(-1);
    const mayBreak = block.cell <= Cell.opensRow || (stretch?.length ?? 0) > STRETCH_LENGTH * 4;
    if (!stretch || (mayBreak && (n - stretch.first >= STRETCH_BLOCKS || stretch.length >= STRETCH_LENGTH))) {
      stretch = { units: [], first: n, length: 0 };
      stretches.push(stretch);
    }
    stretch.length += block.text.length;
    if (block.continued && n > stretch.first) {
      run.push(n);
      continue;
    }
    run = [n];
    const depth = block.kind === BlockKind.heading ? 0 : Math.min(block.depth, 20);
    counts = counts.slice(0, depth + 1);
    if (block.kind === BlockKind.numberedItem) counts[depth] = (counts[depth] ?? 0) + 1;
    place(stretch.units, block, run, counts[depth] ?? 1);
  }
  return stretches;
}

function place(units: Unit[], block: Block, run: Run, number: number): void {
  const last = units.at(-1);
  if (block.cell !== Cell.none) {
    const table: Unit = last?.kind === "table" && block.cell !== Cell.opensTable ? last : { kind: "table", rows: [] };
    if (table !== last) units.push(table);
    if (block.cell === Cell.opensRow || table.rows.length === 0) table.rows.push([]);
    const row = table.rows[table.rows.length - 1];
    if (block.cell !== Cell.continues || row.length === 0)
      row.push({ columns: Math.abs(block.columns) || 1, isHeader: block.columns < 0, runs: [] });
    row[row.length - 1].runs.push(run);
  } else if (block.kind === BlockKind.item || block.kind === BlockKind.numberedItem) {
    const ordered = block.kind === BlockKind.numberedItem;
    if (last?.kind === "list" && last.ordered === ordered && last.depth === block.depth) last.items.push(run);
    else units.push({ kind: "list", ordered, depth: block.depth, start: number, items: [run] });
  } else units.push({ kind: "block", run });
}
