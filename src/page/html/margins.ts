/** Tells a page's content from its margins (menus, footers, side bars) by landmarks, names and link density. */
import { detached } from "../../codec/maps.ts";
import { type Block, BlockKind, linkLength } from "../page.ts";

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
  /(?:^|[\s_-])(?:nav|navi|navbar|navigation|nav(?:header|footer)|menu|(?:main|top|sub|foot)(?:menu|nav|bar)|footer|\w*sidebar\w*|breadcrumbs?|pagination|pager|masthead|cookies?|consent|share|sharing|sharedaddy|social|related|relatedposts|newsletter|subscribe|advert\w*|ads?|promo|widgets|widget-area|author-?(?:box|bio|info)|bio|byline|paywall|subscription|signup|cta|trending|popular|comments|commentlist|respond|tagcloud|tags|skip|popup|modal|copyright|login|recommend\w*|teasers)(?:$|[\s_-])/;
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
  // Mostly a plea for scripts, but some sites keep their whole text there for robots.
  if (tag === "noscript") return Landmark.suspect;
  if (tag === "article") return Landmark.article;
  if (tag !== "div" && tag !== "section" && tag !== "ul" && tag !== "aside" && tag !== "form" && tag !== "table")
    return Landmark.none;
  const byClass = className === "" ? Landmark.none : landmarkByName(className);
  // Inside the content an id names a section's subject: "cookie-objects" is no cookie banner.
  return byClass || id === "" || inContent || tag === "section" || /sect|chapter|refentry/.test(className)
    ? byClass
    : landmarkByName(id);
}

/** Shares of a page's prose. */
const SHARE = {
  /** A `<main>` with less, and without the headline, was put round the wrong thing. */
  main: 0.1,
  /** An article with this much is the content, and what follows it is not. */
  article: 0.5,
  /** A margin with this much, or with the headline and less, is the content under a misleading name. */
  misnamed: 0.7,
  misnamedWithHeadline: 0.4,
};

/** For each block, 1 if it belongs to the margins. */
export function findMargins(blocks: readonly Block[], regions: readonly Region[]): Uint8Array {
  const prose = new Uint32Array(blocks.length + 1);
  for (let i = 0; i < blocks.length; i++) prose[i + 1] = prose[i] + blocks[i].text.length - linkLength(blocks[i]);
  const proseIn = (region: Region): number => prose[region.to] - prose[region.from];
  const total = prose[blocks.length];
  const headline = blocks.findIndex((block) => block.kind === BlockKind.heading && block.depth === 1);
  const holdsHeadline = (region: Region): boolean => region.from <= headline && headline < region.to;
  const having = (landmark: Landmark): Region[] =>
    regions.filter((region) => region.landmark === landmark && proseIn(region) > 0);

  const marked = having(Landmark.main);
  const isTrusted =
    marked.some(holdsHeadline) || marked.reduce((sum, main) => sum + proseIn(main), 0) > total * SHARE.main;
  const mains = isTrusted ? marked : [];
  const margins = new Uint8Array(blocks.length).fill(mains.length > 0 ? 1 : 0);
  for (const main of mains) margins.fill(0, main.from, main.to);

  const articles = having(Landmark.article);
  const [article] = largest(articles, proseIn);
  const anchors = [...largest(mains, proseIn), ...largest(articles, proseIn)].filter(
    (anchor) => proseIn(anchor) * 5 > total,
  );
  for (const region of regions) {
    // A wrapper, or a tag left open, may hold the content itself.
    if (
      region.landmark < Landmark.margin ||
      anchors.some((anchor) => region.from <= anchor.from && anchor.to <= region.to)
    )
      continue;
    const mayBeContent = holdsHeadline(region) || (region.landmark === Landmark.suspect && anchors.length === 0);
    const share = holdsHeadline(region) ? SHARE.misnamedWithHeadline : SHARE.misnamed;
    if (!mayBeContent || proseIn(region) <= Math.max(100, total * share)) margins.fill(1, region.from, region.to);
  }
  if (article) markAfterArticle(blocks, margins, article, articles);
  if (mains.length === 0) markMenus(blocks, margins, headline);
  keepHeadline(blocks, margins, headline);
  // Margins that leave nothing were the content.
  return margins.includes(0) || total < 200 ? margins : margins.fill(0);
}

/** On a page that is one article, what follows it is teasers and notices. A thread of posts is not such a page. */
function markAfterArticle(
  blocks: readonly Block[],
  margins: Uint8Array,
  article: Region,
  articles: readonly Region[],
): void {
  const kept = ({ from, to }: Pick<Region, "from" | "to">): number => {
    let length = 0;
    for (let i = from; i < to; i++) if (!margins[i]) length += blocks[i].text.length - linkLength(blocks[i]);
    return length;
  };
  const isThread = articles.some((other) => other.from >= article.to && kept(other) > LONGEST_TEASER);
  const goesOn = blocks.some(
    (block, i) => i >= article.to && !margins[i] && (block.kind === BlockKind.code || block.kind === BlockKind.term),
  );
  if (!isThread && !goesOn && kept(article) > SHARE.article * kept({ from: 0, to: blocks.length }))
    margins.fill(1, article.to);
}

const LONGEST_TEASER = 400;

function largest(regions: readonly Region[], proseIn: (region: Region) => number): Region[] {
  return regions.toSorted((a, b) => proseIn(b) - proseIn(a)).slice(0, 1);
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
