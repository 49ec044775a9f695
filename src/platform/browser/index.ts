export * from "../../engine/index.ts";
export { type BrowserOptions, type BrowserWormery, type Network, openWormery } from "./open.ts";
