import { startServer } from "../../proxy/server.ts";
import { APP_FOLDER } from "../app.ts";
import type { JsonOption } from "../packs.ts";
import { loadSettings, type SettingsOptions } from "../settings.ts";
import { print, printJson } from "../terminal.ts";

export async function serve(
  options: SettingsOptions & JsonOption & { port: number; host: string; token?: string },
): Promise<void> {
  const { port, host, token } = options;
  const { origin } = await startServer({ ...(await loadSettings(options)), app: APP_FOLDER, port, host, token });
  const url = `${origin}/${token ? `#token=${encodeURIComponent(token)}` : ""}`;
  if (options.json) printJson({ url });
  else print(`Wormery is at ${url}\nPress Ctrl-C to stop. What you have crawled stays in the browser.`);
}
