import { hasCode } from "../errors.ts";

const TRIES = 5;

/** A reader takes no lock, so a merge can free the files of its snapshot. It then starts again from the new one. */
export async function retryingMissing<T>(read: (isRetry: boolean) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await read(attempt > 1);
    } catch (error) {
      if (!hasCode(error, "missing") || attempt === TRIES) throw error;
    }
  }
}
