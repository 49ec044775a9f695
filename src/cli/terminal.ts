/** Everything that the command prints passes through here, since text from pages must never steer a terminal. */

// oxlint-disable-next-line no-control-regex -- these are the characters to remove
const STEERING = /[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

export function plain(text: string): string {
  return text.replace(STEERING, " ");
}

/** JSON leaves C1 controls and direction marks raw; escaped, they mean the same to a program and nothing to a terminal. */
export function printJson(value: unknown): void {
  print(
    JSON.stringify(value).replace(
      STEERING,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
    ),
  );
}

export function print(line = ""): void {
  process.stdout.write(`${line}\n`);
}

export function warn(line: string): void {
  process.stderr.write(`${process.stderr.isTTY ? "\r\x1b[K" : ""}${plain(line)}\n`);
}

export const hasStyles = process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
const STYLES = { bold: 1, dim: 2, green: 32, marked: "1;33" };

export function styled(style: keyof typeof STYLES, text: string): string {
  return hasStyles ? `\x1b[${STYLES[style]}m${plain(text)}\x1b[0m` : plain(text);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${["B", "kB", "MB", "GB"][power]}`;
}
