import { parentEndpoint } from "../src/platform/node/threads.ts";
import { servePdf } from "../src/platform/pdf-thread.ts";

servePdf(parentEndpoint());
