/** What the browser's workers share. */
import { PackSource } from "../../pack/source.ts";
import type { BlockSource } from "../../storage/store.ts";
import { httpAccess } from "../http-ranges.ts";

export function openPack(url: string): Promise<BlockSource> {
  return PackSource.open(httpAccess(url));
}

/** Lets the worker's other tasks run. A timer would be slowed in a hidden tab. */
export function pause(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
