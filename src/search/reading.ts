/** Stored pages as the reader shows them. */
import { getOrMake } from "../codec/maps.ts";
import { type Block, BlockKind, baseOf, isVisible } from "../page/page.ts";
import { fileNameOf, isWeb, parseUrl, withoutFragment } from "../url/address.ts";
import type { Collection } from "./collection.ts";
import type { Highlighter } from "./highlight.ts";
import type { Hit, StoredPage } from "./types.ts";

const IMAGES_PER_HIT = 8;

/** All of a page's blocks, each reference made absolute, or emptied if it leads neither to the web nor to a sibling file. */
async function resolvedBlocks(collection: Collection, page: number, url: string): Promise<Block[]> {
  const { reader, base } = collection.shardOf(page);
  const blocks = await reader.blocks(page - base);
  const root = baseOf(url, blocks);
  const resolved = new Map<string, string>();
  const resolve = (href: string): string => {
    const target = parseUrl(href, href.startsWith("#") ? url : root)?.href ?? "";
    return isWeb(target) || (target.startsWith("file:") && url.startsWith("file:")) ? target : "";
  };
  for (const block of blocks) {
    for (const span of block.spans) if (span.href !== "") span.href = getOrMake(resolved, span.href, resolve);
  }
  return blocks;
}

/** `best` numbers a block among all of the page's. */
export async function readPage(
  collection: Collection,
  page: number,
  highlighter: Highlighter,
  best: number,
): Promise<StoredPage> {
  const { url, title } = await collection.label(page);
  const all = await resolvedBlocks(collection, page, url);
  const blocks = all.filter(isVisible);
  const links = [...new Set(blocks.flatMap((block) => block.spans.map((span) => withoutFragment(span.href))))].filter(
    (link) => link !== "",
  );
  const found = await Promise.all(links.map((link) => collection.find(link)));
  return {
    url,
    title,
    language: collection.languages.values[collection.language[page]],
    type: collection.typeOf(page),
    fetchedAt: collection.fetchedAt(page),
    blocks,
    marks: blocks.map((block) => highlighter.marks(block.text)),
    best: blocks.indexOf(all[best]),
    stored: links.filter((_, n) => found[n] >= 0),
  };
}

/** The page's images whose alt text, caption or file name has a word of the query. */
export async function findImages(
  collection: Collection,
  page: number,
  url: string,
  highlighter: Highlighter,
): Promise<NonNullable<Hit["images"]>> {
  const blocks = await resolvedBlocks(collection, page, url);
  const images = new Map<string, string>();
  for (const [n, block] of blocks.entries()) {
    const source = block.kind === BlockKind.image && block.spans[0]?.href;
    if (!source) continue;
    const caption =
      [blocks[n + 1], blocks[n - 2]?.kind === BlockKind.image ? undefined : blocks[n - 1]].find(
        (near) => near?.kind === BlockKind.caption,
      )?.text ?? "";
    const text = [...new Set([block.text, caption])].filter((part) => part !== "").join(" · ");
    if (highlighter.marks(`${text} ${fileNameOf(source)}`).length > 0) images.set(source, text || fileNameOf(source));
  }
  return Array.from(images, ([image, text]) => ({ url: image, text })).slice(0, IMAGES_PER_HIT);
}
