/** `wormery serve`: the built app and the proxy, on one origin. */
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import type { Duplex } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { type WebSocket, WebSocketServer } from "ws";
import { loadCompression } from "../codec/compression.ts";
import { hasCode, WormeryError } from "../errors.ts";
import { parseUrl } from "../url/address.ts";
import { type AccessRules, isLoopbackName, judgeHost, mayUseProxy } from "./access.ts";
import { Guard } from "./guard.ts";
import { HttpFetcher } from "./http-fetcher.ts";
import { CONTENT_SECURITY_POLICY } from "./policy.ts";
import { decodeRequests, encodeAnswer, PROXY_PATH, REQUEST_BYTES } from "./protocol.ts";

export interface ServerOptions {
  /** The folder of the built app. */
  app: string;
  port: number;
  host: string;
  token?: string;
  allowPrivate: string[];
  allowOrigin: string[];
  contact?: string;
}

export interface RunningServer {
  origin: string;
  close(): Promise<void>;
}

/** Requests that one socket may have under way; a worm never comes near it. */
const MOST_IN_FLIGHT = 2000;

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const exposed = !isLoopbackName(options.host);
  if (exposed && !options.token)
    throw new WormeryError(
      "argument",
      `A proxy on ${options.host} could be used by anyone who reaches it. Add --token SECRET.`,
    );
  const allowedOrigins = options.allowOrigin.map(originOf);
  await loadCompression();
  const fetcher = new HttpFetcher({ guard: new Guard(options.allowPrivate), contact: options.contact });
  const server = createServer();
  server.listen(options.port, options.host === "localhost" ? "127.0.0.1" : options.host);
  await once(server, "listening").catch((error: unknown) => {
    if (!hasCode(error, "EADDRINUSE")) throw error;
    throw new WormeryError(
      "locked",
      `Port ${options.port} is in use, perhaps by another Wormery. Stop that program, or pass --port; a browser keeps a separate index for each port.`,
    );
  });
  const { address, port } = server.address() as AddressInfo;
  const name = address === "0.0.0.0" || address === "::" ? "127.0.0.1" : address;
  const { origin } = new URL(`http://${name.includes(":") ? `[${name}]` : name}:${port}`);
  const rules: AccessRules = { origin, exposed, token: options.token || undefined, allowedOrigins };

  const listener = getRequestListener(appOf(options.app, rules).fetch);
  server.on("request", (request, response) => void listener(request, response));
  const sockets = new WebSocketServer({ noServer: true, maxPayload: REQUEST_BYTES });
  server.on("upgrade", (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    const url = parseUrl(request.url ?? "", origin);
    socket.on("error", () => {});
    if (
      url?.pathname === PROXY_PATH &&
      mayUseProxy(rules, { ...request.headers, token: url.searchParams.get("token") })
    ) {
      sockets.handleUpgrade(request, socket, head, (client) => relay(client, fetcher));
    } else socket.end("HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: 0\r\n\r\n");
  });
  const close = async (): Promise<void> => {
    for (const client of sockets.clients) client.terminate();
    server.close().closeAllConnections();
    await fetcher.close();
  };
  return { origin, close };
}

function originOf(text: string): string {
  const origin = parseUrl(text)?.origin ?? "null";
  if (origin === "null")
    throw new WormeryError("argument", `“${text}” is not an origin; write it like https://example.org`);
  return origin;
}

function appOf(folder: string, rules: AccessRules): Hono {
  const app = new Hono();
  app.use(async (context, next) => {
    const verdict = judgeHost(rules, context.req.header("host"));
    const url = new URL(context.req.url);
    if (verdict === "foreign") return context.text(`Wormery answers only at ${rules.origin}/`, 403);
    if (verdict === "alias") return context.redirect(rules.origin + url.pathname + url.search, 307);
    context.header("content-security-policy", `${CONTENT_SECURITY_POLICY}; frame-ancestors 'none'`);
    context.header("x-content-type-options", "nosniff");
    context.header("cross-origin-opener-policy", "same-origin");
    context.header("cross-origin-embedder-policy", "require-corp");
    context.header("cross-origin-resource-policy", "same-origin");
    context.header("cache-control", url.pathname.startsWith("/assets/") ? "max-age=31536000, immutable" : "no-cache");
    return next();
  });
  const text = (name: string): Promise<string> => readFile(path.join(folder, name), "utf8");
  // The same files also go to static hosts. This mark tells the app that its own origin has a proxy.
  app.on("GET", ["/", "/index.html"], async (context) =>
    context.html(
      (await text("index.html")).replace('name="wormery-proxy" content=""', 'name="wormery-proxy" content="own"'),
    ),
  );
  app.get("/opensearch.xml", async (context) => {
    const description = (await text("opensearch.xml")).replaceAll('"./', `"${new URL(context.req.url).origin}/`);
    return context.body(description, 200, { "content-type": "application/opensearchdescription+xml" });
  });
  app.get("*", serveStatic({ root: folder }));
  return app;
}

function relay(client: WebSocket, fetcher: HttpFetcher): void {
  let inFlight = 0;
  client.on("error", () => client.terminate());
  client.on("message", (data: Buffer) => {
    const requests = decodeRequests(data.toString());
    if (!requests || inFlight >= MOST_IN_FLIGHT)
      return client.close(1008, "Only GET and HEAD requests in Wormery's protocol are taken.");
    inFlight += requests.length;
    for (const request of requests)
      void fetcher.fetch(request).then((answer) => client.send(encodeAnswer(request.id, answer), () => inFlight--));
  });
}
