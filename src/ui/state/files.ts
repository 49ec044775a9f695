/** Tells what the user has dropped or picked: a pack, a recipe, a list of addresses, or pages to index. */
import type { InputFile } from "../../engine/index.ts";
import { isIndexable } from "../../ingest/kinds.ts";
import { isBookmarks, isUrlList, readSeeds } from "../../ingest/seeds.ts";
import { isRecipe, readRecipe } from "../../pack/recipe.ts";
import { decodeFile } from "../../page/charset.ts";
import { addFiles, prompt } from "./actions.ts";
import { wormery } from "./engine.ts";
import { t } from "./text.ts";

/** No list of addresses is larger. */
const LIST_BYTES = 20e6;

export async function takeFiles(files: InputFile[]): Promise<void> {
  if (files.length === 0) return;
  const [{ path, blob }] = files;
  const folder = path.includes("/") ? path.slice(0, path.indexOf("/")) : undefined;
  if (folder !== undefined) {
    const wanted = files.filter((file) => isIndexable(file.path) && !/\/(?:\.|node_modules\/)/.test(file.path));
    return addFiles(wanted, folder);
  }
  if (files.length > 1) return addFiles(files, t("files"));
  const text =
    /\.(?:html?|txt|json)$/i.test(path) && blob.size < LIST_BYTES
      ? decodeFile(new Uint8Array(await blob.arrayBuffer()))
      : "";
  if (isRecipe(text)) prompt.value = { kind: "recipe", sites: readRecipe(text) };
  else if (isBookmarks(text) || isUrlList(text) || /\.json$/i.test(path))
    prompt.value = { kind: "seeds", seeds: readSeeds(text) };
  else if (isIndexable(path)) await addFiles(files, t("files"));
  else prompt.value = { kind: "import", pack: blob, summary: await wormery.inspectPack(blob) };
}
