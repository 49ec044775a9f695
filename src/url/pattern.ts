/**
 * Whether `text` starts with `pattern`, in which `*` is any run of characters and a final `$` is the end.
 * Each piece is sought once, from the left, so no pattern can make it backtrack.
 */
export function matchesPattern(pattern: string, text: string): boolean {
  const anchored = pattern.endsWith("$");
  const [first, ...pieces] = (anchored ? pattern.slice(0, -1) : pattern).split("*");
  if (!text.startsWith(first)) return false;
  const last = anchored ? pieces.pop() : undefined;
  let at = first.length;
  for (const piece of pieces) {
    at = text.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  if (!anchored) return true;
  return last === undefined ? at === text.length : text.endsWith(last) && text.length - last.length >= at;
}
