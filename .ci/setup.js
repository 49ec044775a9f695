// Brings a checkout to the point where it runs: dependencies, the build and, for tests, a browser.
// Each step is skipped when its result is already there and current.
import { execFileSync, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const asked = (flag) => process.argv.includes(flag);
// Progress goes to standard error, so that `npm pack --json` and `npm start -- --json` print only their own output.
const stdio = ["ignore", 2, 2];

function digest(...places) {
  const hash = createHash("sha256");
  for (const place of places) {
    const inside = fs.statSync(place).isDirectory() ? fs.readdirSync(place, { recursive: true }) : [""];
    for (const file of inside.map((name) => path.join(place, name)).sort()) {
      if (fs.statSync(file).isFile()) hash.update(file).update(fs.readFileSync(file));
    }
  }
  return hash.digest("hex");
}

function unlessCurrent(stamp, inputs, work, force = false) {
  if (!force && fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === inputs) return;
  work();
  fs.writeFileSync(stamp, inputs);
}

function tool(script, ...args) {
  execFileSync(process.execPath, [path.join("node_modules", script), ...args], { stdio });
}

function install() {
  // When npm installs this package globally from git, it would pass that on to the nested install.
  const env = { ...process.env, npm_config_global: "false", npm_config_prefix: undefined, npm_config_dry_run: "false" };
  execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund", { stdio, env });
}

function build() {
  fs.rmSync("dist", { recursive: true, force: true });
  tool("typescript/bin/tsc", "--project", "tsconfig.node.json");
  tool("vite/bin/vite.js", "build", "--logLevel", "warn");
  tool("vite/bin/vite.js", "build", "--logLevel", "warn", "--mode", "library");
  fs.chmodSync("dist/node/src/cli/main.js", 0o755);
}

async function installBrowser() {
  const { findChromium } = await import("../test/support/chromium.js");
  if (findChromium()) return;
  if (process.getuid?.() === 0 && fs.existsSync("/etc/debian_version")) {
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    execSync("apt-get update && apt-get install -y --no-install-recommends chromium", { stdio, env });
  } else tool("playwright/cli.js", "install", "chromium");
}

// As `prepare`, this runs right after npm's own install.
const installed = asked("--prepare") && fs.existsSync("node_modules/vite");
unlessCurrent("node_modules/.wormery-stamp", digest("package-lock.json"), installed ? () => {} : install);
const sources = [
  "src",
  "workers",
  "public",
  "docs",
  "index.html",
  "vite.config.ts",
  "tsconfig.json",
  "package-lock.json",
];
unlessCurrent("dist/.stamp", digest(...sources), build, asked("--build"));
if (asked("--browser")) await installBrowser();
