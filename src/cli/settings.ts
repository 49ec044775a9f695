import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import * as v from "valibot";
import { WormeryError } from "../errors.ts";
import { readTextFile } from "./packs.ts";

const List = v.optional(v.array(v.string()), []);
const Settings = v.strictObject({
  allowPrivate: List,
  allowOrigin: List,
  block: List,
  contact: v.optional(v.string()),
});
export type Settings = v.InferOutput<typeof Settings>;

export type SettingsOptions = Partial<Settings> & { settings?: string };

/** The settings file, with the flags added to it. The working folder is never searched: a cloned repository could plant one. */
export async function loadSettings(flags: SettingsOptions): Promise<Settings> {
  const usual = path.join(process.env.XDG_CONFIG_HOME || path.join(homedir(), ".config"), "wormery", "settings.json");
  const file = flags.settings ?? (existsSync(usual) ? usual : undefined);
  const parsed = v.safeParse(
    v.pipe(v.string(), v.parseJson(), Settings),
    file === undefined ? "{}" : await readTextFile(file),
  );
  if (!parsed.success)
    throw new WormeryError(
      "unreadable",
      `${file}: ${v.getDotPath(parsed.issues[0]) ?? "settings"}: ${parsed.issues[0].message}`,
    );
  const { output } = parsed;
  const both = (name: "allowPrivate" | "allowOrigin" | "block"): string[] => [...output[name], ...(flags[name] ?? [])];
  return {
    allowPrivate: both("allowPrivate"),
    allowOrigin: both("allowOrigin"),
    block: both("block"),
    contact: flags.contact ?? output.contact,
  };
}
