import { signal } from "@preact/signals";

/** Set while a new version waits; calling it switches to that version. The page never reloads unasked. */
export const applyUpdate = signal<(() => void) | undefined>(undefined);

export async function registerServiceWorker(): Promise<void> {
  if (!("serviceWorker" in navigator) || !import.meta.env.PROD) return;
  const { Workbox } = await import("workbox-window");
  const workbox = new Workbox("./sw.js");
  let asked = false;
  workbox.addEventListener("waiting", () => {
    applyUpdate.value = () => {
      asked = true;
      workbox.messageSkipWaiting();
    };
  });
  workbox.addEventListener("controlling", ({ isUpdate }) => {
    if (asked) location.reload();
    // Another tab has switched, and this one still runs the old version.
    else if (isUpdate || applyUpdate.peek()) applyUpdate.value = () => location.reload();
  });
  await workbox.register();
}
