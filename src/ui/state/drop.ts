import { signal } from "@preact/signals";
import type { InputFile } from "../../engine/index.ts";
import { inputFileOf, openFiles } from "./actions.ts";

export const isDragging = signal(false);

async function filesUnder(entry: FileSystemEntry): Promise<InputFile[]> {
  if (entry.isFile)
    return [
      inputFileOf(
        await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
        entry.fullPath.slice(1),
      ),
    ];
  if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const entries: FileSystemEntry[] = [];
  // A reader gives its entries a hundred at a time.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return (await Promise.all(entries.map(filesUnder))).flat();
    entries.push(...batch);
  }
}

/** Takes files that are dropped anywhere on the page, or opened with the installed app. */
export function acceptFiles(): void {
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    isDragging.value = true;
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) isDragging.value = false;
  });
  addEventListener("drop", (event) => {
    const items = [...(event.dataTransfer?.items ?? [])].filter((item) => item.kind === "file");
    if (items.length === 0) return;
    event.preventDefault();
    isDragging.value = false;
    const found = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesUnder(entry) : Promise.resolve(file ? [inputFileOf(file)] : []);
    });
    openFiles(Promise.all(found).then((lists) => lists.flat()));
  });
  const { launchQueue } = window as {
    launchQueue?: { setConsumer(take: (launch: { files: FileSystemFileHandle[] }) => void): void };
  };
  launchQueue?.setConsumer(({ files }) =>
    openFiles(Promise.all(files.map(async (handle) => inputFileOf(await handle.getFile())))),
  );
}
