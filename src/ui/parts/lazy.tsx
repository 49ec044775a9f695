import type { JSX } from "preact";
import { Alert } from "./controls.tsx";
import { useLoaded } from "./hooks.ts";

/** A screen whose code is fetched when it is first shown, which keeps the search box's own code small. */
export function lazy(load: () => Promise<() => JSX.Element | null>): () => JSX.Element | null {
  let Screen: (() => JSX.Element | null) | undefined;
  return function Lazy() {
    const { error } = useLoaded(async () => {
      Screen ??= await load();
    }, []);
    if (Screen) return <Screen />;
    return error === undefined ? null : <Alert text={error} />;
  };
}
