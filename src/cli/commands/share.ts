/** The commands that make packs from packs. */
import { existsSync } from "node:fs";
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { toUtf8 } from "../../codec/bytes.ts";
import type { Wormery } from "../../engine/index.ts";
import { WormeryError } from "../../errors.ts";
import { diskError, replaceFile } from "../../platform/node/disk.ts";
import { lockFile } from "../../platform/node/lock.ts";
import { hostOf } from "../../url/address.ts";
import { APP_FOLDER } from "../app.ts";
import { type JsonOption, reading, writing } from "../packs.ts";
import { counted, plain, print, printJson } from "../terminal.ts";

type OutOption = JsonOption & { out: string };

async function writePack(wormery: Wormery, file: string, sites?: string[]): Promise<void> {
  const unlock = await lockFile(file);
  await replaceFile(file, (append) => wormery.exportTo(new WritableStream({ write: append }), { sites })).finally(
    unlock,
  );
}

/** What `out` already holds stays, as with an import. */
export async function merge(packs: string[], { out, json }: OutOption): Promise<void> {
  const { result } = await writing({ path: out }, async (wormery) => {
    await wormery.importPacks(packs);
    if (!existsSync(out)) await writePack(wormery, out);
    return wormery.stats();
  });
  if (json) printJson(result);
  else print(plain(`${counted(result.pages, "page")} in ${out}.`));
}

export async function exportSites(
  pack: string,
  { out, site, recipe, json }: OutOption & { site?: string[]; recipe?: boolean },
): Promise<void> {
  if (existsSync(out))
    throw new WormeryError("argument", `${out} is already there. Name a new file, so that nothing is lost.`);
  await reading(pack, async (wormery) => {
    const all = await wormery.sites();
    const sites = site?.flatMap((wanted) => {
      const found = all.filter(({ id, name, rules }) =>
        [id, name, ...rules.roots, ...rules.roots.map(hostOf)].includes(wanted),
      );
      if (found.length === 0)
        throw new WormeryError("argument", `${pack} has no site “${wanted}”. “wormery stats” lists its sites.`);
      return found.map(({ id }) => id);
    });
    await (recipe
      ? replaceFile(out, async (append) => append(toUtf8(await wormery.exportRecipe({ sites }))))
      : writePack(wormery, out, sites));
  });
  if (json) printJson({ out });
  else print(plain(`Wrote ${out}.`));
}

export async function publish(pack: string, { out, json }: OutOption): Promise<void> {
  const page = path.join(out, "index.html");
  const present = await readFile(page, "utf8").catch(() => undefined);
  if (present !== undefined && !present.includes('name="wormery-pack"'))
    throw new WormeryError("argument", `${page} is not Wormery's, and would be lost. Name another folder.`);
  await reading(pack, async (wormery) => {
    await wormery.stats();
    await mkdir(out, { recursive: true }).catch((error: unknown) => Promise.reject(diskError(error, out)));
    await writePack(wormery, path.join(out, "index.wormpack"));
  });
  await cp(APP_FOLDER, out, { recursive: true });
  await writeFile(
    page,
    (await readFile(page, "utf8")).replace(
      'name="wormery-pack" content=""',
      'name="wormery-pack" content="index.wormpack"',
    ),
  );
  if (json) printJson({ out });
  else
    print(
      plain(
        `Wrote the app and the pack to ${out}. Copy that folder to any static host that serves https and byte ranges.`,
      ),
    );
}
