// Freezes the current format: run `node test/frozen/make.js` once, in the commit that releases a new one.
import fs from "node:fs";
import { gzipSync } from "node:zlib";
import { launchChromium } from "../support/chromium.js";
import { startServe } from "../support/command.js";
import { serveFiles } from "../support/static.js";

const [site, server] = [
  await serveFiles({ "/": "test/frozen/site" }),
  await startServe(["--allow-private", "127.0.0.1"]),
];
const browser = await launchChromium("");
try {
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.waitForFunction(() => window.wormery);
  const { image, pack } = await page.evaluate(async (origin) => {
    const { wormery } = window;
    await wormery.crawl({ seeds: [`${origin}/`], images: true, exclude: ["/never"] });
    const notes = Array.from({ length: 12 }, (_, n) => ({
      url: `https://added.test/${n}`,
      title: `Note ${n}`,
      text: `first draft${n}`,
    }));
    await wormery.add(notes);
    await wormery.stats();
    // A replaced page leaves a tombstone and a second segment in the image.
    await wormery.add([{ ...notes[0], text: "second thoughts" }]);
    const answer = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const reading = (await answer(indexedDB.open("wormery"))).transaction(["blobs", "blocks", "state"]);
    const rowsOf = async (name) => {
      const store = reading.objectStore(name);
      const [keys, values] = await Promise.all([answer(store.getAllKeys()), answer(store.getAll())]);
      const bytesOf = async (value) =>
        Array.isArray(value) ? value : [...new Uint8Array(await new Response(value.blob ?? value).arrayBuffer())];
      return Promise.all(values.map(async (value, n) => [keys[n], value.constructor.name, await bytesOf(value)]));
    };
    const [blobs, blocks, state] = await Promise.all(["blobs", "blocks", "state"].map(rowsOf));
    const bytes = await new Response(await wormery.exportPack()).arrayBuffer();
    return { image: { blobs, blocks, state }, pack: [...new Uint8Array(bytes)] };
  }, site.origin);
  const format = /FORMAT_VERSION = (\d+)/.exec(fs.readFileSync("src/version.ts", "utf8"))[1];
  // "wx": what is frozen is never written again.
  fs.writeFileSync(`test/frozen/format-${format}.wormpack`, Uint8Array.from(pack), { flag: "wx" });
  fs.writeFileSync(`test/frozen/format-${format}.indexeddb.json.gz`, gzipSync(JSON.stringify(image)), { flag: "wx" });
} finally {
  site.close();
  await Promise.all([browser.close(), server.stop()]);
}
