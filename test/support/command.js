// The built command, run as a user runs it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import readline from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const BIN = fileURLToPath(new URL("../../dist/node/src/cli/main.js", import.meta.url));

/** The machine's own proxy and settings must not reach the command. */
export const CLEAN_ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(https?|no)_proxy$/i.test(name))),
  XDG_CONFIG_HOME: "/nonexistent",
};

export function startCommand(args, { env, bin = BIN } = {}) {
  return spawn(process.execPath, [bin, ...args], { env: { ...CLEAN_ENV, ...env }, stdio: ["ignore", "pipe", "pipe"] });
}

export async function outcomeOf(child) {
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return { status, stdout, stderr };
}

export const run = (args, options) => outcomeOf(startCommand(args, options));

/** The JSON that a command prints, which must succeed. */
export async function runJson(args, options) {
  const { status, stdout, stderr } = await run([args[0], "--json", ...args.slice(1)], options);
  if (status !== 0) throw new Error(`wormery ${args.join(" ")} ended with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

/** `wormery serve` on a free port, unless the flags name one. */
export async function startServe(flags = [], options = {}) {
  const child = startCommand(["serve", "--json", "--port", "0", ...flags], options);
  const exited = once(child, "exit");
  for await (const line of readline.createInterface(child.stdout)) {
    const { url } = JSON.parse(line);
    const { origin, port } = new URL(url);
    return { url, origin, port, stop: () => (child.kill(), exited) };
  }
  throw new Error(`wormery serve did not start: ${await text(child.stderr)}`);
}
