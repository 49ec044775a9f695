/** Opens the engine for one command. */
import { readFile, stat } from "node:fs/promises";
import type { Wormery } from "../engine/index.ts";
import { WormeryError } from "../errors.ts";
import { diskError } from "../platform/node/disk.ts";
import { type NodeOptions, openWormery } from "../platform/node/open.ts";
import { isWeb } from "../url/address.ts";
import { progressMeter } from "./progress.ts";
import { warn } from "./terminal.ts";

export interface JsonOption {
  json?: boolean;
}

async function using<T>(options: NodeOptions, work: (wormery: Wormery) => Promise<T>): Promise<T> {
  const wormery = openWormery(options);
  return work(wormery).finally(() => wormery.close());
}

/** For a pack file that must be there already. */
export async function reading<T>(path: string, work: (wormery: Wormery) => Promise<T>): Promise<T> {
  if (isWeb(path))
    throw new WormeryError(
      "argument",
      `This command needs a file. Download the pack with: wormery merge ${path} --out FILE`,
    );
  const { size } = await stat(path).catch((error: unknown) => Promise.reject(diskError(error, path)));
  if (size === 0) throw new WormeryError("unreadable", `${path} is not a Wormery pack: it is empty.`);
  return using({ path }, work);
}

/** For any number of packs, by path or URL. One that cannot be opened fails the command only if it is the only one. */
export async function searching<T>(packs: readonly string[], work: (wormery: Wormery) => Promise<T>): Promise<T> {
  if (packs.length === 1 && !isWeb(packs[0])) return reading(packs[0], work);
  return using({}, async (wormery) => {
    const results = await Promise.allSettled(packs.map((pack) => wormery.attach(pack)));
    const [first] = results;
    if (first.status === "rejected" && results.every(({ status }) => status === "rejected")) throw first.reason;
    return work(wormery);
  });
}

/** With a progress bar. Ctrl-C pauses, which leaves a pack that the same command resumes; a second one ends at once. */
export function writing<T>(
  options: NodeOptions,
  work: (wormery: Wormery) => Promise<T>,
): Promise<{ result: T; interrupted: boolean }> {
  return using(options, async (wormery) => {
    const meter = progressMeter();
    let interrupted = false;
    const interrupt = (): void => {
      if (interrupted) process.exit(1);
      interrupted = true;
      warn("Stopping. Run the same command again to go on.");
      void wormery.pause();
    };
    wormery.subscribe(meter.show);
    process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
    const result = await work(wormery).finally(meter.end);
    return { result, interrupted };
  });
}

/** A text file, or standard input for "-". */
export async function readTextFile(path: string): Promise<string> {
  const [{ decodeFile }, { buffer }] = await Promise.all([
    import("../page/charset.ts"),
    import("node:stream/consumers"),
  ]);
  return decodeFile(
    await (path === "-" ? buffer(process.stdin) : readFile(path)).catch((error: unknown) =>
      Promise.reject(diskError(error, path)),
    ),
  );
}
