import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useRef } from "preact/hooks";
import { inputFileOf, openFiles } from "../state/actions.ts";
import { Icon, type IconName } from "./icon.tsx";

interface ButtonProps {
  onClick: () => void;
  icon?: IconName;
  kind?: "primary" | "danger" | "quiet";
  disabled?: boolean;
  /** The name of a button that shows only its icon. */
  label?: string;
  children?: ComponentChildren;
}

export function Button({ onClick, icon, kind, disabled, label, children }: ButtonProps): JSX.Element {
  return (
    <button
      type="button"
      class={`button ${kind ?? ""}`}
      onClick={onClick}
      disabled={disabled}
      aria-label={label}
      title={label}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function FileButton({ folder, children }: { folder?: boolean; children: ComponentChildren }): JSX.Element {
  const take = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    openFiles(Array.from(input.files ?? [], (file) => inputFileOf(file)));
    input.value = "";
  };
  return (
    <label class="button">
      <Icon name={folder ? "folder" : "file"} />
      {children}
      <input class="unseen" type="file" multiple {...(folder && { webkitdirectory: true })} onChange={take} />
    </label>
  );
}

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    // oxlint-disable-next-line jsx-a11y/label-has-associated-control -- the control is the child
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

export function Check({
  checked,
  onChange,
  children,
}: {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <label class="check">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      <span>{children}</span>
    </label>
  );
}

interface SelectProps<Value extends string> {
  value: Value;
  options: readonly (readonly [value: Value, label: string])[];
  onChange: (value: Value) => void;
  label?: string;
}

export function Select<Value extends string>({ value, options, onChange, label }: SelectProps<Value>): JSX.Element {
  return (
    <select value={value} aria-label={label} onChange={(event) => onChange(event.currentTarget.value as Value)}>
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

/** One item a line. */
export function Lines({
  value,
  onChange,
  placeholder,
}: {
  value: string[];
  onChange: (lines: string[]) => void;
  placeholder?: string;
}): JSX.Element {
  const take = (text: string): void =>
    onChange(
      text
        .split("\n")
        .map((line) => line.trim())
        .filter((line) => line !== ""),
    );
  return (
    <textarea
      rows={3}
      spellcheck={false}
      placeholder={placeholder}
      defaultValue={value.join("\n")}
      onChange={(event) => take(event.currentTarget.value)}
    />
  );
}

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
    </dialog>
  );
}

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** An engine's message, with any flag or command in it set as code. */
export function Explanation({ text }: { text: string }): JSX.Element {
  const pieces = text.split(/(--allow-\w+ [^\s”]+$|(?<=“)(?:wormery|npm) [^”]+)/);
  return <span lang="en">{pieces.map((piece, n) => (n % 2 === 1 ? <code key={piece}>{piece}</code> : piece))}</span>;
}

export function Alert({ text }: { text: string }): JSX.Element {
  return (
    <p class="notice error" role="alert">
      <Explanation text={text} />
    </p>
  );
}
