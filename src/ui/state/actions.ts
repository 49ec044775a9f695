/** What the user can start from more than one screen. */
import { signal } from "@preact/signals";
import type { CrawlOptions, InputFile, PackSummary, Problem, Rules } from "../../engine/index.ts";
import { attempt, reload, sites, tell, transfer, wormery } from "./engine.ts";
import { attachedPacks, keptPacks, lastExport } from "./preferences.ts";
import { navigate, route } from "./route.ts";
import { t } from "./text.ts";

/** A question that waits for the user's answer. */
export type Prompt =
  | { kind: "import"; pack: Blob; summary: PackSummary }
  | { kind: "seeds"; seeds: string[] }
  | { kind: "recipe"; sites: { name: string; rules: Rules }[] }
  | { kind: "problems"; pages: number; problems: Problem[] };
export const prompt = signal<Prompt | undefined>(undefined);

/** Eviction takes the whole index, so the browser is asked to keep it whenever something is stored. */
function askToPersist(): void {
  navigator.storage.persist().catch(() => {});
}

async function transferring<T>(kind: "export" | "import" | "index", work: Promise<T>): Promise<T> {
  transfer.value = { type: "transfer", kind, done: 0, total: 0 };
  return work.finally(() => {
    transfer.value = undefined;
  });
}

/** Opens the crawl's view as soon as its site exists, unless the user has gone elsewhere by then. */
export async function startCrawl(options: CrawlOptions): Promise<void> {
  askToPersist();
  const from = route.peek();
  const known = new Set(sites.peek()?.map(({ id }) => id));
  const show = (ids: string[]): void => {
    if (route.peek() === from && ids.length > 0)
      navigate(ids.length === 1 ? { view: "crawl", site: ids[0] } : { view: "sites" });
  };
  const stop = sites.subscribe((all = []) =>
    show(
      all
        .filter(
          ({ id, state, rules }) => !known.has(id) || (state === "crawling" && rules.seeds.includes(options.seeds[0])),
        )
        .map(({ id }) => id),
    ),
  );
  show((await wormery.crawl(options).finally(stop)).sites);
}

export async function importPack(pack: Blob | string): Promise<void> {
  askToPersist();
  await transferring("import", wormery.importPack(pack));
  if (typeof pack === "string") {
    keptPacks.value = [...new Set([...keptPacks.value, pack])];
    await detachPack(pack);
  }
  tell(t("imported"));
}

export async function attachPack(url: string): Promise<void> {
  await wormery.attach(url).catch(async (error: unknown) => {
    await wormery.detach(url);
    throw error;
  });
  attachedPacks.value = [...new Set([...attachedPacks.value, url])];
  await reload();
}

export async function detachPack(url: string): Promise<void> {
  attachedPacks.value = attachedPacks.value.filter((each) => each !== url);
  await wormery.detach(url);
  await reload();
}

export async function addFiles(files: InputFile[], name: string, baseUrl?: string): Promise<void> {
  askToPersist();
  const { pages, problems } = await transferring("index", wormery.addFiles(files, { name, baseUrl }));
  if (problems.length > 0 || pages === 0) prompt.value = { kind: "problems", pages, problems };
  else tell(t("indexedFiles", { n: pages }));
}

export async function addManual(): Promise<void> {
  const { manualFiles } = await import("./manual.ts");
  await addFiles(manualFiles(), t("manual"), "file:///wormery/");
}

export function openFiles(files: Promise<InputFile[]> | InputFile[]): void {
  attempt(Promise.all([import("./files.ts"), files]).then(([{ takeFiles }, all]) => takeFiles(all)));
}

export function inputFileOf(file: File, path = file.webkitRelativePath || file.name): InputFile {
  return { path, blob: file, modified: file.lastModified };
}

function download(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function fileNameOf(name: string): string {
  return (
    name
      .replace(/[^\p{L}\p{N}.]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 60)
      .toLowerCase() || "wormery"
  );
}

/** Above this size a pack is streamed straight to its file, where the browser can. */
const STREAMED_BYTES = 300e6;

type SavePicker = (options: { suggestedName: string }) => Promise<FileSystemFileHandle>;

export async function exportPack(name: string, ids?: string[]): Promise<void> {
  const suggestedName = `${fileNameOf(name)}.wormpack`;
  const size = (sites.peek() ?? [])
    .filter(({ id }) => ids?.includes(id) ?? true)
    .reduce((sum, { bytes }) => sum + bytes, 0);
  const pick = (window as { showSaveFilePicker?: SavePicker }).showSaveFilePicker;
  if (pick && size > STREAMED_BYTES) {
    const file = await pick({ suggestedName }).catch(() => undefined);
    if (!file) return;
    await transferring("export", wormery.exportTo(await file.createWritable(), { sites: ids }));
  } else download(await transferring("export", wormery.exportPack({ sites: ids })), suggestedName);
  if (!ids) lastExport.value = Date.now();
}

export async function exportRecipe(): Promise<void> {
  download(new Blob([await wormery.exportRecipe()], { type: "application/json" }), "wormery-recipe.json");
}
