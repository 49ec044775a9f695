import type { Fetcher } from "../src/crawl/fetcher.ts";
import { ownEndpoint } from "../src/platform/browser/endpoint.ts";
import type { Network } from "../src/platform/browser/open.ts";
import { pause } from "../src/platform/browser/pause.ts";
import { bundling } from "../src/platform/bundling.ts";
import { serveWorm, type Thread } from "../src/platform/worm-thread.ts";
import { directFetcher } from "../src/proxy/direct-client.ts";
import { socketFetcher } from "../src/proxy/socket-client.ts";

type Settings = Network & { pdfScript: string };

function fetcherFor({ server, token, contact, corsProxy }: Settings): Fetcher {
  return server ? socketFetcher(server, token, contact) : directFetcher(corsProxy);
}

function spawnPdf({ pdfScript }: Settings): Thread {
  const worker = new Worker(pdfScript, { type: "module" });
  return { endpoint: worker, terminate: () => worker.terminate() };
}

serveWorm(bundling(ownEndpoint(), pause), fetcherFor, spawnPdf);
