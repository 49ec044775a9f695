/** The passage of a page that answers a query best, and the section that it lies in. */
import { lastAtMost } from "../codec/arrays.ts";
import { type Block, BlockKind, isVisible } from "../page/page.ts";
import { sectionHash } from "../page/resolver.ts";
import { NameKind } from "../segment/outline.ts";

import { Field, Scanner, TOKEN_SIZE, takesPosition } from "../text/scanner.ts";
import { bestLabels, bestNames, type Evidence, readEvidence, sentenceShares } from "./evidence.ts";
import type { Highlighter } from "./highlight.ts";
import type { Ranked, Ranking } from "./rank.ts";
import type { Hit, Snippet } from "./types.ts";

const LENGTH = 220;
/** Unspaced scripts say as much in fewer characters. */
const UNSPACED_LENGTH = 110;
const SECTION_LENGTH = 120;
/** How many places are tried before settling for the start of the page. */
const TRIES = 3;
/** A snippet runs on over this many short blocks at most. */
const BLOCKS_READ = 10;

/** A block of a page, and positions in it: where its best sentence starts, and where the rarest word stands. */
export interface Spot {
  block: number;
  start: number;
  focus: number;
}

function highest(shares: Float32Array): number {
  let best = 0;
  for (let n = 1; n < shares.length; n++) if (shares[n] > shares[best]) best = n;
  return best;
}

/** The places that match best, best first, and whether the best has every word. */
export async function spotsOf(
  ranking: Ranking,
  { page, evidence: known }: Ranked,
): Promise<{ spots: Spot[]; complete: boolean }> {
  const { model, probe } = ranking;
  const evidence: Evidence = known ?? (await readEvidence(model, probe, [page]))[0];
  const { sentences, blocks, nameKinds, nameStarts } = evidence.outline;
  const shares = sentenceShares(probe, evidence, Number.POSITIVE_INFINITY);
  // The title is shown anyway, and the URL's words are no passage.
  shares.fill(0, 0, lastAtMost(sentences, blocks[1] - 1) + 1);
  shares.fill(0, lastAtMost(sentences, blocks[blocks.length - 1] - 1) + 1);
  const complete = shares[highest(shares)] > 0.999;
  const headline = nameKinds.indexOf(NameKind.headline);
  if (headline >= 0) shares[lastAtMost(sentences, nameStarts[headline])] *= 0.9;
  const [whole, section] = bestNames(probe, evidence, model.weights);
  if (section.value > whole.value) shares[lastAtMost(sentences, section.start)] += section.value;

  const spots: Spot[] = [];
  while (spots.length < TRIES) {
    const best = highest(shares);
    if (!(shares[best] > 0)) break;
    shares[best] = 0;
    const start = sentences[best];
    const end = sentences[best + 1];
    const focus =
      evidence.positions.map((own) => own[lastAtMost(own, start - 1) + 1]).find((position) => position < end) ?? start;
    const block = lastAtMost(blocks, start);
    spots.push({ block, start: start - blocks[block], focus: focus - blocks[block] });
  }
  return { spots, complete };
}

export async function describe(
  ranking: Ranking,
  ranked: Ranked,
  highlighter: Highlighter,
): Promise<Pick<Hit, "snippet" | "section">> {
  const { collection, weights } = ranking.model;
  const { page } = ranked;
  const { reader, base } = collection.shardOf(page);
  const repeated = collection.templates.get(collection.host[page])?.texts;
  const snippetOf = (blocks: readonly Block[], offset: number): Snippet => {
    const text = excerpt(blocks, offset);
    return { text, marks: highlighter.marks(text) };
  };

  const { spots, complete } = await spotsOf(ranking, ranked);
  const label = complete ? undefined : bestLabels(ranking.probe, [page], weights).get(page);
  if (label?.section && label.value > weights.nameFloor) {
    // Links say it better than the page does, so the hit leads where they lead.
    const blocks = await reader.blocks(page - base);
    const isTarget = (id: string): boolean => sectionHash(id) === label.section;
    const at = blocks.findIndex((block) => block.ids.some(isTarget));
    const id = blocks[at]?.ids.find(isTarget);
    if (id !== undefined)
      return { snippet: snippetOf(blocks.slice(at), 0), section: { id, heading: headingOf(blocks[at]) } };
  }
  for (const [n, spot] of spots.entries()) {
    const { blocks, section } = await reader.passage(page - base, spot.block, BLOCKS_READ);
    const [{ kind, text }] = blocks;
    if (kind === BlockKind.keywords || (repeated?.has(text) && n < spots.length - 1)) continue;
    const snippet = snippetOf(blocks, offsetOf(text, spot));
    return section ? { snippet, section: { id: section.ids[0], heading: headingOf(section) } } : { snippet };
  }
  const { blocks } = await reader.passage(page - base, 0, BLOCKS_READ * 2);
  const prose = blocks.findIndex(
    (block) =>
      (block.kind === BlockKind.description || (isVisible(block) && block.kind !== BlockKind.heading)) &&
      !repeated?.has(block.text),
  );
  return { snippet: snippetOf(blocks.slice(Math.max(1, prose)), 0) };
}

function headingOf(block: Block): string {
  const name = block.kind === BlockKind.term ? block.text.replace(/(?<=\w)\(.+/s, "(…)") : block.text;
  return cut(name.replace(/\s+/g, " "), SECTION_LENGTH);
}

const scanner = new Scanner();

/** Where in a block's text the snippet starts: at the sentence, unless its rarest word would not fit. */
function offsetOf(text: string, { start, focus }: Spot): number {
  if (focus < 8 && start === 0) return 0;
  scanner.scan(text);
  const { values, length } = scanner.tokens;
  const starts: number[] = [];
  for (let at = 0; at < length && starts.length <= focus; at += TOKEN_SIZE)
    if (takesPosition(values[at + Field.kind])) starts.push(values[at + Field.from]);
  if (focus >= starts.length) return 0;
  const room = lengthFor(text) * 0.6;
  if (starts[focus] - starts[start] <= room) return start === 0 ? 0 : starts[start];
  return starts.find((offset) => starts[focus] - offset <= room / 2) ?? 0;
}

function lengthFor(text: string): number {
  return /[\u3040-\u9fff]{4}/.test(text) ? UNSPACED_LENGTH : LENGTH;
}

function excerpt(blocks: readonly Block[], offset: number): string {
  if (blocks.length === 0) return "";
  const length = lengthFor(blocks[0].text);
  const midSentence = offset > 0 && !/[.!?。！？…]\s*\W?$/.test(blocks[0].text.slice(Math.max(0, offset - 4), offset));
  let text = (midSentence ? "… " : "") + blocks[0].text.slice(offset, offset + length * 4).replace(/\s+/g, " ");
  for (let n = 1; n < blocks.length && text.length < length * 0.7; n++) {
    const block = blocks[n];
    if (!isVisible(block) || block.text === "") continue;
    text +=
      (block.continued || /[.:!?。：]$/.test(text) ? " " : " · ") +
      block.text.slice(0, length * 2).replace(/\s+/g, " ");
  }
  return cut(text.trim(), length);
}

function cut(text: string, length: number): string {
  if (text.length <= length) return text;
  const space = text.lastIndexOf(" ", length);
  return `${text
    .slice(0, space > length * 0.7 ? space : length)
    .toWellFormed()
    .replace(/\ufffd$/, "")} …`;
}
