import fs from "node:fs";
import path from "node:path";
import { readBytes } from "../../dist/node/src/page/formats.js";
import { BlockKind, isVisible } from "../../dist/node/src/page/page.js";

/** The title, headings and main text of each page of the sites, as every engine is given them. */
export async function extractedPages(data, names) {
  const documents = [];
  for (const name of names) {
    const folder = data.folderOf(name);
    for (const page of data.pagesOf(name)) {
      const { title, body } = await readBytes(fs.readFileSync(path.join(folder, page)), "html", "");
      const textOf = (wanted) =>
        body
          .filter(wanted)
          .map(({ text }) => text)
          .join("\n");
      documents.push({
        url: `https://${name}.invalid/${page}`,
        title,
        headings: textOf(({ kind }) => kind === BlockKind.heading),
        text: textOf(isVisible),
      });
    }
  }
  return documents;
}
