import { openAsBlob } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { getOrMake } from "../../codec/maps.ts";
import type { InputFile, Problem } from "../../engine/index.ts";
import { hasCode, messageOf } from "../../errors.ts";
import { isIndexable } from "../../ingest/kinds.ts";
import { diskError } from "../../platform/node/disk.ts";
import { type JsonOption, writing } from "../packs.ts";
import { counted, plain, print, printJson, warn } from "../terminal.ts";

export async function indexFiles(
  paths: string[],
  { out, baseUrl, json }: JsonOption & { out: string; baseUrl?: string },
): Promise<void> {
  const problems: Problem[] = [];
  const { result: pages, interrupted } = await writing({ path: out }, async (wormery) => {
    let total = 0;
    for (const [root, { name, files }] of await gather(paths, problems)) {
      const loaded = await wormery.addFiles(files, { name, baseUrl: baseUrl ?? pathToFileURL(root).href });
      total += loaded.pages;
      problems.push(...loaded.problems);
    }
    return total;
  });
  for (const { name, reason } of problems) warn(`${name}: ${reason}`);
  if (pages === 0) warn("Nothing was indexed. Wormery reads HTML, Markdown, text, PDF, WARC, WACZ and JSON Lines.");
  if (json) printJson({ indexed: pages, failed: problems.length, problems });
  else if (pages > 0)
    print(
      plain(
        `${counted(pages, "page")} indexed into ${out}${problems.length > 0 ? `; ${problems.length} left out` : ""}.`,
      ),
    );
  if (pages === 0 || interrupted) process.exitCode = 1;
}

/** The files under each root folder. A file that is named by itself is taken from its own folder. */
async function gather(
  paths: readonly string[],
  problems: Problem[],
): Promise<Map<string, { name: string; files: InputFile[] }>> {
  const roots = new Map<string, { name: string; files: InputFile[] }>();
  const visited = new Set<string>();
  const visit = async (root: string, file: string, named: boolean): Promise<void> => {
    try {
      const facts = await stat(file);
      if (facts.isDirectory()) {
        // Links may lead round in a circle.
        const real = await realpath(file);
        if (visited.has(real)) return;
        visited.add(real);
        for (const name of (await readdir(file)).sort())
          if (!name.startsWith(".") && name !== "node_modules") await visit(root, path.join(file, name), false);
      } else if (facts.isFile() && (named || isIndexable(file))) {
        const relative = path.relative(root, file).split(path.sep).join("/");
        getOrMake(roots, root, () => ({ name: path.basename(root), files: [] })).files.push({
          path: relative,
          blob: await openAsBlob(file),
          modified: facts.mtimeMs,
        });
      }
    } catch (error) {
      if (named || isIndexable(file) || !hasCode(error, "ENOENT"))
        problems.push({ name: file, reason: messageOf(diskError(error, "It cannot be read")) });
    }
  };
  for (const given of paths.map((each) => path.resolve(each))) {
    const isFolder = await stat(given).then(
      (facts) => facts.isDirectory(),
      () => false,
    );
    await visit(isFolder ? given : path.dirname(given), given, true);
  }
  return roots;
}
