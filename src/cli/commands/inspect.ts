/** The commands that report on one pack. */
import type { Outcome } from "../../engine/index.ts";
import { type JsonOption, reading } from "../packs.ts";
import { counted, formatBytes, plain, print, printJson, warn } from "../terminal.ts";

export function pages(pack: string, { json, outcome }: JsonOption & { outcome?: Outcome }): Promise<void> {
  return reading(pack, async (wormery) => {
    for (const page of (await wormery.pages({ outcome })).pages) {
      if (json) printJson(page);
      else print(plain(`${page.outcome.padEnd(10)}${page.url}  ${page.reason}`));
    }
  });
}

export function stats(pack: string, { json }: JsonOption): Promise<void> {
  return reading(pack, async (wormery) => {
    const figures = await wormery.stats();
    if (json) return printJson(figures);
    const share = Math.round((100 * figures.indexBytes) / Math.max(1, figures.textBytes));
    print(`Pages  ${figures.pages.toLocaleString("en")}`);
    print(`Text   ${formatBytes(figures.textBytes)}`);
    print(`Index  ${formatBytes(figures.indexBytes)} (${share}% of the text)`);
    print(`Total  ${formatBytes(figures.totalBytes)}`);
    for (const { id, name, counts, rules } of await wormery.sites())
      print(plain(`Site   ${id}  ${name}  ${rules.roots[0] ?? ""}  ${counted(counts.indexed, "page")}`));
  });
}

export function check(pack: string, { json, repair }: JsonOption & { repair?: boolean }): Promise<void> {
  return reading(pack, async (wormery) => {
    let faults = await wormery.check();
    for (const fault of faults) warn(fault);
    if (faults.length > 0 && repair) {
      const { lost } = await wormery.repair();
      warn(
        lost === 0
          ? "Repaired, with no page lost."
          : `Repaired. ${counted(lost, "page")} could not be rebuilt; crawl into the pack to fetch them again.`,
      );
      faults = await wormery.check();
    }
    if (json) printJson({ ok: faults.length === 0, faults });
    else
      print(
        plain(
          faults.length === 0
            ? `${pack} is whole.`
            : `${pack} is damaged. To mend it, run: wormery check --repair ${pack}`,
        ),
      );
    if (faults.length > 0) process.exitCode = 1;
  });
}
