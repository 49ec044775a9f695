import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { messageOf } from "../../errors.ts";

export interface Loaded<T> {
  value?: T;
  error?: string;
  /** The value or error is that of the present inputs. */
  isCurrent: boolean;
}

/** The result of the latest `load`. The last value stays until the next arrives, and an overtaken one is dropped. */
export function useLoaded<T>(load: () => Promise<T>, inputs: unknown[]): Loaded<T> {
  const key = JSON.stringify(inputs);
  const [state, setState] = useState<{ key?: string; value?: T; error?: string }>({});
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setState({ key, value }),
      (error: unknown) => wanted && setState({ key, error: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [key]);
  return { value: state.value, error: state.error, isCurrent: state.key === key };
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = title ? `${title} · Wormery` : "Wormery";
  }, [title]);
}

/** Listens on the window for as long as the component is shown. Keys are left alone inside a dialog or a composition. */
export function useKeys(handle: (event: KeyboardEvent, isTyping: boolean) => void): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => {
      if (
        event.isComposing ||
        event.defaultPrevented ||
        event.ctrlKey ||
        event.metaKey ||
        event.altKey ||
        document.querySelector("dialog[open]")
      )
        return;
      handle(event, event.target instanceof Element && event.target.matches("input, textarea, select"));
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
}
