/** The passage of a page that answers a query best, and the section that it lies in. */
import { type Block, BlockKind, isVisible } from "../page/page.ts";
import { sectionHash } from "../page/resolver.ts";
import type { Passage } from "../segment/stored.ts";
import { Field, Scanner, TOKEN_SIZE, takesPosition } from "../text/scanner.ts";
import { bestLabels, readEvidence } from "./evidence.ts";
import type { Highlighter } from "./highlight.ts";
import type { Ranked, Ranking } from "./rank.ts";
import { type Spot, spotsOf } from "./spots.ts";
import type { Hit } from "./types.ts";

const LENGTH = 220;
/** Unspaced scripts say as much in fewer characters. */
const UNSPACED_LENGTH = 110;
const SECTION_LENGTH = 120;
/** A snippet runs on over this many short blocks at most. */
const BLOCKS_READ = 10;

export async function describe(
  ranking: Ranking,
  ranked: Ranked,
  highlighter: Highlighter,
): Promise<Pick<Hit, "snippet" | "section">> {
  const { model, probe } = ranking;
  const { collection, weights } = model;
  const { page } = ranked;
  const { reader, base } = collection.shardOf(page);
  const repeated = collection.templates.get(collection.host[page]);
  const describeWith = ({ blocks, section }: Passage, offset: number): Pick<Hit, "snippet" | "section"> => {
    const text = excerpt(blocks, offset);
    return {
      snippet: { text, marks: highlighter.marks(text) },
      ...(section && { section: { id: section.id, heading: headingOf(section) } }),
    };
  };
  const evidence = ranked.evidence ?? (await readEvidence(model, probe, [page]))[0];
  const { spots, complete } = spotsOf(model, probe, page, evidence);
  const label = complete ? undefined : ranked.evidence ? ranked.label : bestLabels(model, probe, [page]).get(page);
  if (label?.section && label.value > weights.nameFloor) {
    // Links say it better than the page does, so the hit leads where they lead.
    const cited = await reader.passageAt(page - base, (id) => sectionHash(id) === label.section, BLOCKS_READ);
    if (cited) return describeWith(cited, 0);
  }
  for (const [n, spot] of spots.entries()) {
    const passage = await reader.passage(page - base, spot.block, BLOCKS_READ);
    const [{ kind, text }] = passage.blocks;
    if (kind === BlockKind.keywords || (repeated?.has(text) && n < spots.length - 1)) continue;
    return describeWith(passage, offsetOf(text, spot));
  }
  const { blocks } = await reader.passage(page - base, 0, BLOCKS_READ * 2);
  const prose = blocks.findIndex(
    (block) =>
      (block.kind === BlockKind.description || (isVisible(block) && block.kind !== BlockKind.heading)) &&
      !repeated?.has(block.text),
  );
  return describeWith({ blocks: blocks.slice(Math.max(1, prose)), section: undefined }, 0);
}

function headingOf(block: Pick<Block, "kind" | "text">): string {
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
