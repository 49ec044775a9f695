import { fileURLToPath } from "node:url";

/** The built app, which lies beside the compiled command in `dist/`. */
export const APP_FOLDER = fileURLToPath(new URL("../../../app", import.meta.url));
