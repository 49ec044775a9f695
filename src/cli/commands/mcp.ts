/** Offers packs to a coding assistant over the Model Context Protocol. */
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import type { Wormery } from "../../engine/index.ts";
import { WormeryError } from "../../errors.ts";
import { readable } from "../../url/address.ts";
import { VERSION } from "../../version.ts";
import { sectionOf, toMarkdown } from "../markdown.ts";
import { searching } from "../packs.ts";

/** Characters of a page in one answer, which must fit an assistant's context many times over. */
const READ_LENGTH = 20_000;
const READ_ONLY = { readOnlyHint: true, openWorldHint: false };

function answer(text: string): { content: { type: "text"; text: string }[] } {
  return { content: [{ type: "text", text }] };
}

function serverOf(wormery: Wormery): McpServer {
  const server = new McpServer({ name: "wormery", version: VERSION });
  server.registerTool(
    "search",
    {
      description:
        'Search the indexed sites. Takes plain words or identifiers; also "phrases", -word, OR, prefix*, site: and title:. Gives ranked hits, each with a snippet and the section that matched.',
      inputSchema: {
        query: z.string(),
        limit: z.number().int().min(1).max(50).default(10),
        offset: z.number().int().min(0).default(0),
      },
      annotations: READ_ONLY,
    },
    async ({ query, limit, offset }) => {
      const { hits, ...rest } = await wormery.search(query, { limit, offset });
      const brief = hits.map(({ url, title, section, snippet, missing }) => ({
        url,
        title,
        section,
        snippet: snippet?.text,
        missing,
      }));
      return answer(JSON.stringify({ ...rest, hits: brief }));
    },
  );
  server.registerTool(
    "read",
    {
      description:
        "Read a stored page as Markdown, or one section of it by the id that search gave. A long text comes in parts: pass the offset that the last part names.",
      inputSchema: { url: z.string(), section: z.string().optional(), offset: z.number().int().min(0).default(0) },
      annotations: READ_ONLY,
    },
    async ({ url, section = readable(url.split("#")[1] ?? ""), offset }) => {
      const page = await wormery.read(url);
      if (!page) throw new WormeryError("argument", `${url} is not among the stored pages.`);
      const blocks = section === "" ? page.blocks : sectionOf(page.blocks, section);
      if (!blocks) throw new WormeryError("argument", `${page.url} has no section “${section}”.`);
      const text = toMarkdown(blocks);
      const end = offset + READ_LENGTH;
      const more = end < text.length ? `\n\n[${text.length - end} more characters: read again with offset ${end}]` : "";
      return answer(`${page.title}\n${page.url}\n\n${text.slice(offset, end).toWellFormed()}${more}`);
    },
  );
  server.registerTool(
    "list_sites",
    { description: "List the indexed sites, with their addresses, sizes and ages.", annotations: READ_ONLY },
    async () => {
      const sites = (await wormery.sites()).map(({ name, rules, counts, crawledAt }) => ({
        name,
        urls: rules.roots,
        pages: counts.indexed,
        crawled: new Date(crawledAt).toJSON(),
      }));
      return answer(JSON.stringify(sites));
    },
  );
  return server;
}

export function mcp(packs: string[]): Promise<void> {
  return searching(packs, async (wormery) => {
    await wormery.sites();
    await serverOf(wormery).connect(new StdioServerTransport());
    // The packs stay open until input has ended and the last answer is out.
    await new Promise((resolve) => process.once("beforeExit", resolve));
  });
}
