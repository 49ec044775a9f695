import type { Endpoint } from "comlink";

/** A worker's line to the thread that started it. The DOM's types call `self` a window. */
export function ownEndpoint(): Endpoint {
  return self as unknown as Endpoint;
}
