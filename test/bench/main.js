// npm run bench -- [--data FOLDER] [--runs N] [--engines wormery,fts5] [PART...]
import os from "node:os";
import { parseArgs } from "node:util";
import { openData } from "./shared.js";

const PARTS = ["speed", "relevance", "conformance", "sites", "features", "packs", "hosts", "scale"];
const { values, positionals } = parseArgs({
  options: {
    data: { type: "string", default: "../shared" },
    runs: { type: "string", default: "3" },
    engines: { type: "string" },
  },
  allowPositionals: true,
});
const unknown = positionals.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`There is no part “${unknown}”. The parts are: ${PARTS.join(", ")}.`);

const data = await openData(values.data);
console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, Node ${process.version}`);
try {
  for (const part of positionals.length > 0 ? positionals : PARTS) {
    await (await import(`./${part}.js`))[part](data, {
      runs: Number(values.runs),
      engines: values.engines?.split(","),
    });
  }
} finally {
  data.close();
}
