#!/usr/bin/env node
/** The commands and their flags. Each command's code is loaded only when it runs, which keeps start-up short. */
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { OUTCOMES } from "../catalog/outcomes.ts";
import { hasCode, messageOf } from "../errors.ts";
import { VERSION } from "../version.ts";
import { warn } from "./terminal.ts";

function integer(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(
      `It must be a whole number from ${least}${most < Number.MAX_SAFE_INTEGER ? ` to ${most}` : ""}.`,
    );
  };
}

function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function shard(text: string): [number, number] {
  const [index, count] = /^\d+\/\d+$/.test(text) ? text.split("/").map(Number) : [];
  if (index >= 1 && index <= count) return [index, count];
  throw new InvalidArgumentError("Write it as i/n, with i from 1 to n.");
}

function schedule(text: string): string | number {
  return text === "auto" || text === "never" ? text : integer(1)(text);
}

function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices);
}

const program = new Command("wormery")
  .description(
    "A search engine for the sites you depend on: crawl them, search offline, and hand the index on as one file.",
  )
  .version(VERSION)
  .exitOverride()
  .showHelpAfterError("Add --help for the flags and an example.");

function command(usage: string, description: string, ...examples: string[]): Command {
  return program
    .command(usage)
    .description(description)
    .option("--json", "print JSON on standard output, and nothing else")
    .addHelpText("after", `\nExamples:\n${examples.map((example) => `  wormery ${example}`).join("\n")}`);
}

function withNetwork(target: Command): Command {
  return target
    .option("--allow-private <host[:port]>", "let the robot fetch this private address; repeatable", repeated)
    .option("--contact <url-or-mail>", "how webmasters can reach you; sent in the User-Agent")
    .option("--settings <file>", "read settings from this file instead of ~/.config/wormery/settings.json");
}

withNetwork(command("serve", "serve the app and its proxy", "serve", "serve --allow-private wiki.internal"))
  .option("--port <port>", "the port; a browser keeps a separate index for each", integer(0, 65_535), 7420)
  .option("--host <address>", "the address to listen on; beyond loopback it needs --token", "127.0.0.1")
  .option("--token <secret>", "the secret that an app must show to use the proxy")
  .option("--allow-origin <origin>", "let an app hosted at this origin use the proxy; repeatable", repeated)
  .action(async (flags) => (await import("./commands/serve.ts")).serve(flags));

withNetwork(
  command(
    "crawl [url...]",
    "crawl sites into a pack, or resume and refresh it",
    "crawl https://example.org/docs/ --out docs.wormpack",
    "crawl --seeds bookmarks.html --max-depth 0 --no-sitemaps --out marks.wormpack",
  ),
)
  .requiredOption("--out <pack>", "the pack to write")
  .addOption(choice("--pace <pace>", "full lifts the default pacing, for servers that you own", ["polite", "full"]))
  .option("--max-pages <n>", "pages for each site (default: 50000)", integer(1))
  .option("--max-depth <n>", "links from a seed", integer(0))
  .option("--max-bytes <n>", "bytes of pages fetched for each site", integer(1))
  .addOption(choice("--scope <scope>", "how far links are followed (default: folder)", ["folder", "host", "domain"]))
  .addOption(choice("--refresh <what>", "which stored pages to recheck (default: due)", ["due", "quick", "all"]))
  .option("--include <pattern>", "fetch only URLs that match; repeatable", repeated)
  .option("--exclude <pattern>", "leave out URLs that match; repeatable", repeated)
  .option("--block <host-or-pattern>", "never fetch this; repeatable", repeated)
  .option("--language <code>", "index only pages in this language; repeatable", repeated)
  .addOption(
    choice("--order <order>", "which pages come first (default: cited)", ["cited", "breadth", "depth", "focused"]),
  )
  .option("--topic <words>", "fetch pages about these words first")
  .option("--schedule <hours|auto|never>", "when pages fall due (default: auto)", schedule)
  .option("--images", "store content images too")
  .option("--no-sitemaps", "follow links only")
  .option("--seeds <file>", "a list of URLs, a bookmark export or a recipe; repeatable", repeated)
  .option("--shard <i/n>", "take only this share of the seeds' hosts", shard)
  .action(async (urls, flags) => (await import("./commands/crawl.ts")).crawl(urls, flags));

command(
  "index <path...>",
  "index HTML, Markdown, text, PDF, WARC, WACZ and JSON Lines files",
  "index ./site --base-url https://example.org/ --out site.wormpack",
)
  .requiredOption("--out <pack>", "the pack to write")
  .option("--base-url <url>", "the URL that the files are published under")
  .action(async (paths, flags) => (await import("./commands/index-files.ts")).indexFiles(paths, flags));

command(
  "search <pack> [query...]",
  "search a pack, by its path or its URL",
  'search docs.wormpack "cold start"',
  "search docs.wormpack --queries queries.txt --json",
  "search docs.wormpack -- rm -rf",
)
  .option("--limit <n>", "hits to show", integer(0), 10)
  .option("--offset <n>", "hits to pass over", integer(0))
  .option("--queries <file>", "one query a line; - for standard input")
  .option("--with <pack>", "search this pack too; repeatable", repeated)
  .addOption(choice("--sort <order>", "the order of the hits", ["relevance", "date"]))
  .option("--group <site|folder|language>", "group the hits; repeat to nest", repeated)
  .option("--images", "search images by their alt text, caption and file name")
  .option("--explain", "show the parts of each score")
  .option("--no-snippets", "leave out snippets and sections")
  .action(async (pack, words, flags) => (await import("./commands/search.ts")).search(pack, words, flags));

command("pages <pack>", "list every URL met, with its outcome and the reason", "pages docs.wormpack --outcome failed")
  .addOption(choice("--outcome <outcome>", "only URLs with this outcome", OUTCOMES))
  .action(async (pack, flags) => (await import("./commands/inspect.ts")).pages(pack, flags));

command("stats <pack>", "show a pack's size and its sites", "stats docs.wormpack").action(async (pack, flags) =>
  (await import("./commands/inspect.ts")).stats(pack, flags),
);

command("merge <pack...>", "join packs; the newer copy of a URL wins", "merge shard-*.wormpack --out all.wormpack")
  .requiredOption("--out <pack>", "the pack to merge into")
  .action(async (packs, flags) => (await import("./commands/share.ts")).merge(packs, flags));

command(
  "export <pack>",
  "copy some of a pack's sites, or write its recipe",
  "export all.wormpack --site example.org --out one.wormpack",
)
  .requiredOption("--out <file>", "the file to write")
  .option("--site <id-or-host>", "only this site; repeatable", repeated)
  .option("--recipe", "only the sites and their rules, as JSON")
  .action(async (pack, flags) => (await import("./commands/share.ts")).exportSites(pack, flags));

command("check <pack>", "verify every block of a pack", "check docs.wormpack")
  .option("--repair", "rebuild what is damaged, and queue what is lost")
  .action(async (pack, flags) => (await import("./commands/inspect.ts")).check(pack, flags));

command(
  "publish <pack>",
  "write the app with that pack, for a static host",
  "publish docs.wormpack --out public/search",
)
  .requiredOption("--out <dir>", "the folder to write")
  .action(async (pack, flags) => (await import("./commands/share.ts")).publish(pack, flags));

command("mcp <pack...>", "offer packs to a coding assistant over stdio", "mcp docs.wormpack").action(async (packs) =>
  (await import("./commands/mcp.ts")).mcp(packs),
);

// A reader such as `head` may leave before the output ends.
process.stdout.on("error", (error) => process.exit(hasCode(error, "EPIPE") ? 0 : 1));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    warn(`wormery: ${messageOf(error)}`);
    process.exitCode = hasCode(error, "argument") ? 2 : 1;
  }
}
