import type { Failure, Fetcher, Reply } from "../crawl/fetcher.ts";
import { decodeAnswer, PROXY_PATH, type ProxyRequest, REQUESTS_PER_FRAME } from "./protocol.ts";

interface Connection {
  socket: WebSocket;
  opened: Promise<void>;
  waiting: Map<number, (answer: Reply | Failure) => void>;
  unsent: ProxyRequest[];
}

/** Fetches through the `wormery serve` at `server`. A browser opens only six connections to it, so one socket carries all. */
export function socketFetcher(server: string, token = "", contact = ""): Fetcher {
  const address = new URL(PROXY_PATH, server);
  const isOwn = address.origin === location.origin;
  const message = isOwn
    ? `Wormery's proxy at ${address.origin} does not answer. Start it again with “wormery serve” or “npm start”; what is stored can be searched without it.`
    : `The proxy at ${address.origin} does not answer, or turns this app away. Check its token, and run it as: wormery serve --allow-origin ${location.origin}`;
  address.protocol = address.protocol === "https:" || address.protocol === "wss:" ? "wss:" : "ws:";
  if (token) address.searchParams.set("token", token);
  let connection: Connection | undefined;
  let lastId = 0;

  const connect = (): Connection => {
    const socket = new WebSocket(address);
    const waiting: Connection["waiting"] = new Map();
    socket.binaryType = "arraybuffer";
    socket.addEventListener("message", ({ data }: MessageEvent<unknown>) => {
      const decoded = data instanceof ArrayBuffer ? decodeAnswer(new Uint8Array(data)) : undefined;
      if (!decoded) return socket.close();
      waiting.get(decoded.id)?.(decoded.answer);
      waiting.delete(decoded.id);
    });
    socket.addEventListener("close", () => {
      connection = undefined;
      for (const answer of waiting.values()) answer({ failure: "proxy", message });
    });
    return {
      socket,
      waiting,
      unsent: [],
      opened: new Promise((resolve) => socket.addEventListener("open", () => resolve())),
    };
  };

  return async (request) => {
    try {
      connection ??= connect();
    } catch {
      return {
        failure: "proxy",
        message: `This page may not open a connection to ${address.origin}. A secure page needs a secure proxy.`,
      };
    }
    const { socket, waiting, unsent, opened } = connection;
    const frame: ProxyRequest = { ...request, id: ++lastId, contact };
    // Requests that are made together share a frame.
    unsent.push(frame);
    void opened.then(() => unsent.length > 0 && socket.send(JSON.stringify(unsent.splice(0, REQUESTS_PER_FRAME))));
    return new Promise((resolve) => waiting.set(frame.id, resolve));
  };
}
