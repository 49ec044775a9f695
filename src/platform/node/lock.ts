import { link, readFile, rename, rm, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { hasCode, WormeryError } from "../../errors.ts";
import { diskError } from "./disk.ts";

async function isHeld(owner: string): Promise<boolean> {
  const [pid, host] = owner.split(" ");
  if (host !== hostname()) return host !== undefined;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    return !hasCode(error, "ESRCH");
  }
  // A killed process that nobody has reaped yet still answers to its id.
  return !/\) Z /.test(await readFile(`/proc/${pid}/stat`, "utf8").catch(() => ""));
}

let attempts = 0;

/** Takes `FILE.lock`, which names its owner's process, so that the lock of a killed command is taken over. */
export async function lockFile(file: string): Promise<() => Promise<void>> {
  const lock = `${file}.lock`;
  const own = `${lock}.${process.pid}-${attempts++}`;
  try {
    await writeFile(own, `${process.pid} ${hostname()}`);
    for (;;) {
      // Linking is atomic, so a lock never exists without its owner's name in it.
      if (
        await link(own, lock).then(
          () => true,
          (error: unknown) => (hasCode(error, "EEXIST") ? false : Promise.reject(error)),
        )
      )
        return () => rm(lock, { force: true });
      const owner = await readFile(lock, "utf8").catch(() => "");
      if (await isHeld(owner)) {
        throw new WormeryError(
          "locked",
          `${file} is being written by another command (process ${owner}). Wait for it, or if none is running, delete ${lock}.`,
        );
      }
      await removeStale(lock, owner, `${own}.stale`);
    }
  } catch (error) {
    throw diskError(error, file);
  } finally {
    await rm(own, { force: true });
  }
}

/** Two commands may find the same stale lock. The slower one then moves the faster one's new lock, and puts it back. */
async function removeStale(lock: string, owner: string, aside: string): Promise<void> {
  await rename(lock, aside).catch(() => {});
  if ((await readFile(aside, "utf8").catch(() => owner)) !== owner) await link(aside, lock).catch(() => {});
  await rm(aside, { force: true });
}
