/** The one box. It searches as the user types, and takes an address to add. */
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useKeys, useLoaded } from "../parts/hooks.ts";
import { Icon } from "../parts/icon.tsx";
import { prompt } from "../state/actions.ts";
import { sites, wormery } from "../state/engine.ts";
import { navigate, type Route, route } from "../state/route.ts";
import { t } from "../state/text.ts";
import { openFirstHit } from "./state.ts";

/** Text that is surely an address; `os.path` and `node.js` only look like one. */
function isAddress(text: string): boolean {
  return /^\s*(?:https?:\/\/|www\.|localhost\b[:/]|\d+(?:\.\d+){3}[:/])\S*\s*$/i.test(text);
}

export function mayBeAddress(text: string): boolean {
  return (
    isAddress(text) ||
    /^\s*[\p{L}\d-]+(?:\.[\p{L}\d-]+)*\.(?:(?:com|org|net|io|dev|app|edu|gov|ru|ua|cn|de|uk|рф|укр)\/?|[a-z]{2,}(?::\d+)?\/\S*)\s*$/iu.test(
      text,
    )
  );
}

export function routeForAddress(text: string): Route {
  return /\.wormpack(?:\?|$)/i.test(text.trim()) ? { pack: text.trim() } : { add: text.trim() };
}

export function SearchBox({ isHome }: { isHome: boolean }): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const isComposing = useRef(false);
  const [text, setText] = useState("");
  const [isFocused, setFocused] = useState(false);
  const { q, add, read, view } = route.value;
  const isEmpty = sites.value?.length === 0;
  const takesAddress = (typed: string): boolean => isEmpty || isAddress(typed);
  useLayoutEffect(() => {
    if (!isComposing.current && (!input.current || q || !takesAddress(input.current.value) || !isHome))
      setText(q ?? add ?? "");
  }, [q, add, view]);
  useEffect(() => {
    if (isHome || (q && !read)) input.current?.focus();
  }, [isHome]);
  useKeys((event, isTyping) => {
    if (event.key !== "/" || isTyping) return;
    event.preventDefault();
    input.current?.focus();
    input.current?.select();
  });

  const completions = useLoaded(
    async () => (isFocused && text !== "" && !takesAddress(text) ? wormery.complete(text, 1) : []),
    [text, isFocused],
  );
  const [completion = ""] = completions.value ?? [];
  const rest =
    text !== "" && isFocused && !isComposing.current && completion.toLowerCase().startsWith(text.toLowerCase())
      ? completion.slice(text.length)
      : "";

  const type = (typed: string): void => {
    setText(typed);
    if (isComposing.current) return;
    const now = route.peek();
    const isSearching = now.q !== undefined && !now.read && !now.view;
    if (takesAddress(typed)) {
      if (isSearching) navigate({}, "replace");
    } else if (isSearching) navigate({ ...now, q: typed, exact: undefined }, "replace");
    else navigate({ q: typed });
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    if (text.trim() === "") return;
    if (takesAddress(text)) navigate(routeForAddress(text));
    else if (read) navigate({ q: text });
    else openFirstHit();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.isComposing) return;
    if (event.key === "ArrowRight" && rest !== "" && input.current?.selectionStart === text.length) type(text + rest);
    else if (event.key === "Escape" && text !== "" && !read) type("");
    else return;
    event.preventDefault();
  };
  const onPaste = (event: ClipboardEvent): void => {
    const lines = event.clipboardData?.getData("text").trim().split(/\s+/) ?? [];
    if (lines.length < 2 || !lines.every(isAddress)) return;
    event.preventDefault();
    prompt.value = { kind: "seeds", seeds: lines };
  };

  const label = t(isEmpty ? "boxEmpty" : "box");
  return (
    <form class="box" role="search" onSubmit={submit}>
      <Icon name={isEmpty ? "plus" : "search"} />
      <div class="box-text">
        <input
          ref={input}
          type="search"
          value={text}
          placeholder={label}
          aria-label={label}
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          enterkeyhint="go"
          onInput={(event) => {
            isComposing.current = event instanceof InputEvent && event.isComposing;
            type(event.currentTarget.value);
          }}
          onCompositionEnd={(event) => {
            isComposing.current = false;
            type(event.currentTarget.value);
          }}
          onKeyDown={onKeyDown}
          onPaste={onPaste}
          onFocus={() => setFocused(true)}
          onBlur={() => setFocused(false)}
        />
        {rest !== "" && text.length < 40 && (
          <span class="ghost" data-typed={text} data-rest={`${rest} →`} aria-hidden="true" />
        )}
      </div>
      {text.trim() !== "" && takesAddress(text) && text.trim() !== add && (
        <button type="submit" class="button primary">
          {t("add")}
        </button>
      )}
    </form>
  );
}
