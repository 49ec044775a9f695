const { port1, port2 } = new MessageChannel();
const waiting: (() => void)[] = [];
port1.onmessage = () => waiting.shift()?.();

/** Lets the worker's other tasks run. A timer would be slowed in a hidden tab. */
export function pause(): Promise<void> {
  port2.postMessage(null);
  return new Promise((resolve) => waiting.push(resolve));
}
