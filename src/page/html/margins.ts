/** Tells a page's content from its margins (menus, footers, side bars) by landmarks, names and link density. */
import { detached } from "../../codec/maps.ts";
import { type Block, BlockKind, SpanKind } from "../page.ts";

export const Landmark = { none: 0, main: 1, article: 2, margin: 3, suspect: 4 } as const;
export type Landmark = (typeof Landmark)[keyof typeof Landmark];

/** The blocks `from` to `to` that one element holds. */
export interface Region {
  landmark: Landmark;
  from: number;
  to: number;
}

const MARGIN_ROLES = /^(?:navigation|banner|contentinfo|search|menu|menubar|toolbar|dialog|alertdialog)$/;
const MARGIN_NAMES =
  /(?:^|[\s_-])(?:nav|navi|navbar|navigation|nav(?:header|footer)|menu|(?:main|top|sub|foot)(?:menu|nav|bar)|footer|\w*sidebar\w*|breadcrumbs?|pagination|pager|masthead|cookies?|consent|share|sharing|sharedaddy|social|related|relatedposts|newsletter|subscribe|advert\w*|ads?|promo|widget|comments|commentlist|respond|tagcloud|tags|skip|popup|modal|copyright|login|recommend\w*|teasers?)(?:$|[\s_-])/;
const MAIN_NAMES = /(?:^|\s)(?:(?:entry|post|article|story|markdown)[_-]{0,2}(?:content|body|text))(?:$|\s)/;
/** Names such as `has-sidebar` describe the layout around the content, not a margin. */
const LAYOUT_NAMES = /\S*(?:\b|_)(?:has|with|no|without|category|tag)[_-]\S*/g;

const landmarksByName = new Map<string, Landmark>();

function landmarkByName(names: string): Landmark {
  let landmark = landmarksByName.get(names);
  if (landmark === undefined) {
    const plain = names
      .slice(0, 300)
      .replace(/(?<=[a-z])(?=[A-Z])/g, "-")
      .toLowerCase()
      .replace(LAYOUT_NAMES, "");
    if (MAIN_NAMES.test(plain)) landmark = Landmark.article;
    else landmark = MARGIN_NAMES.test(plain) ? Landmark.suspect : Landmark.none;
    if (landmarksByName.size > 20_000) landmarksByName.clear();
    landmarksByName.set(detached(names), landmark);
  }
  return landmark;
}

export function landmarkOf(tag: string, role: string, className: string, id: string, inContent: boolean): Landmark {
  if (tag === "main" || role === "main") return Landmark.main;
  if (tag === "nav" || tag === "footer" || tag === "dialog" || tag === "search") return Landmark.margin;
  if (role !== "" && MARGIN_ROLES.test(role)) return Landmark.margin;
  // Inside the content these hold the headline, notes and footnotes.
  if ((tag === "aside" || tag === "header" || role === "complementary") && !inContent) return Landmark.margin;
  if (tag === "article") return Landmark.article;
  if (tag !== "div" && tag !== "section" && tag !== "ul" && tag !== "aside" && tag !== "form" && tag !== "table")
    return Landmark.none;
  const byClass = className === "" ? Landmark.none : landmarkByName(className);
  // Inside the content an id names a section's subject: "cookie-objects" is no cookie banner.
  return byClass || id === "" || inContent || tag === "section" || /sect|chapter|refentry/.test(className)
    ? byClass
    : landmarkByName(id);
}

function linkLength(block: Block): number {
  let length = 0;
  for (const span of block.spans) if (span.kind === SpanKind.link) length += span.to - span.from;
  return Math.min(length, block.text.length);
}

/** For each block, 1 if it belongs to the margins. */
export function findMargins(blocks: readonly Block[], regions: readonly Region[]): Uint8Array {
  const prose = new Uint32Array(blocks.length + 1);
  for (let i = 0; i < blocks.length; i++) prose[i + 1] = prose[i] + blocks[i].text.length - linkLength(blocks[i]);
  const proseIn = (region: Region): number => prose[region.to] - prose[region.from];
  const total = prose[blocks.length];
  const headline = blocks.findIndex((block) => block.kind === BlockKind.heading && block.depth === 1);

  const mains = regions.filter((region) => region.landmark === Landmark.main && proseIn(region) > 0);
  const margins = new Uint8Array(blocks.length).fill(mains.length > 0 ? 1 : 0);
  for (const main of mains) margins.fill(0, main.from, main.to);

  const anchors = mains.length > 0 ? mains : largestArticle(regions, proseIn);
  for (const region of regions) {
    if (region.landmark < Landmark.margin) continue;
    // A wrapper with a misleading name, or a tag left open, holds the content itself.
    if (anchors.some((anchor) => region.from <= anchor.from && anchor.to <= region.to && proseIn(anchor) * 5 > total))
      continue;
    const holdsHeadline = region.from <= headline && headline < region.to;
    const suspect = region.landmark === Landmark.suspect;
    const share = holdsHeadline ? 0.4 : 0.85;
    if ((suspect || holdsHeadline) && proseIn(region) > total * share && proseIn(region) > 100) continue;
    margins.fill(1, region.from, region.to);
  }
  if (mains.length === 0) markMenus(blocks, margins, headline);
  keepHeadline(blocks, margins, headline);
  // Margins that leave nothing were the content.
  return margins.includes(0) || total < 200 ? margins : margins.fill(0);
}

function largestArticle(regions: readonly Region[], proseIn: (region: Region) => number): Region[] {
  const articles = regions.filter((region) => region.landmark === Landmark.article);
  return articles.toSorted((a, b) => proseIn(b) - proseIn(a)).slice(0, 1);
}

/** A page's own heading often stands in its `<header>`, outside `<main>`. */
function keepHeadline(blocks: readonly Block[], margins: Uint8Array, headline: number): void {
  if (headline < 0 || blocks.some((block, i) => !margins[i] && block.kind === BlockKind.heading && block.depth === 1))
    return;
  margins[headline] = 0;
}

/** Without a `<main>`, runs of bare links before the first prose and after the last are menus. */
function markMenus(blocks: readonly Block[], margins: Uint8Array, headline: number): void {
  const isProse = (block: Block, i: number): boolean => !margins[i] && block.text.length - linkLength(block) >= 80;
  const firstProse = blocks.findIndex(isProse);
  if (firstProse < 0) return;
  const firstHeading =
    headline >= 0 ? headline : blocks.findIndex((block, i) => !margins[i] && block.kind === BlockKind.heading);
  const start = firstHeading >= 0 ? Math.min(firstProse, firstHeading) : firstProse;
  const end = blocks.findLastIndex(isProse);
  const isLink = (block: Block): boolean =>
    block.kind !== BlockKind.heading && linkLength(block) > block.text.length * 0.7;
  for (let i = 0; i < start; i++) if (isLink(blocks[i])) margins[i] = 1;

  // After the prose, links are the content of a page that is mostly a list of them.
  let tail = 0;
  let body = 0;
  for (let i = start; i < blocks.length; i++) {
    if (margins[i]) continue;
    if (i > end) tail += blocks[i].text.length;
    else body += blocks[i].text.length;
  }
  if (tail > body) return;
  for (let i = end + 1; i < blocks.length; i++) {
    if (isLink(blocks[i]) && blocks[i].kind !== BlockKind.term && blocks[i].text.length < 60) margins[i] = 1;
  }
}
