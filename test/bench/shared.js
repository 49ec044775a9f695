// The data that the benchmarks run on: real sites, judged queries and conformance files, from the folder that --data names.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";

export const DOCS_15K = ["postgres", "python", "linux", "jdk"];

export async function openData(folder) {
  const root = path.resolve(folder);
  if (!fs.existsSync(path.join(root, "sites", "serve.mjs")))
    throw new Error(`${root} is not the benchmark data: it has no sites/serve.mjs.`);
  const { home, pagesOf } = await import(pathToFileURL(path.join(root, "sites", "serve.mjs")).href);
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "wormery-bench-"));
  const servers = [];
  let port = 8300;
  const data = {
    file: (...parts) => path.join(root, ...parts),
    lines: (...parts) =>
      fs
        .readFileSync(data.file(...parts), "utf8")
        .split("\n")
        .filter(Boolean),
    json: (...parts) => JSON.parse(fs.readFileSync(data.file(...parts), "utf8")),
    scratch: (name) => path.join(scratch, name),
    folderOf(name) {
      execFileSync(process.execPath, [data.file("sites", "prepare.mjs"), name]);
      return path.join(home, name);
    },
    pagesOf: (name) => pagesOf(path.basename(data.folderOf(name))),
    /** Serves sites from a process of their own, and gives their front pages. */
    async serve(names) {
      for (const name of names) data.folderOf(name);
      const server = spawn(process.execPath, [data.file("sites", "serve.mjs"), "--port", String(port), ...names], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      servers.push(server);
      port += names.length;
      const urls = [];
      for await (const line of readline.createInterface(server.stdout))
        if (urls.push(/http\S+/.exec(line)[0]) === names.length) break;
      if (urls.length < names.length) throw new Error("The sites could not be served.");
      return urls;
    },
    /** Serves `count` generated sites from a process of their own, and gives their front pages. */
    async generate({ count, pages, latency = 0, words }) {
      const script = fileURLToPath(new URL("generated.js", import.meta.url));
      const server = spawn(process.execPath, [script, ...[count, pages, latency, words].map(String)], {
        stdio: ["ignore", "pipe", "inherit"],
      });
      servers.push(server);
      return JSON.parse((await once(readline.createInterface(server.stdout), "line"))[0]);
    },
    close() {
      for (const server of servers) server.kill();
      fs.rmSync(scratch, { recursive: true, force: true });
    },
  };
  return data;
}
