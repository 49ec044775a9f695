export * from "../../engine/index.ts";
export { type NodeOptions, openWormery } from "./open.ts";
