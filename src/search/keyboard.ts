const LATIN = "`qwertyuiop[]asdfghjkl;'zxcvbnm,.~{}:\"<>";
const RUSSIAN = "ёйцукенгшщзхъфывапролджэячсмитьбюёхъжэбю";
const UKRAINIAN = "'йцукенгшщзхїфівапролджєячсмитьбю'хїжєбю";

function retype(text: string, from: string, to: string): string {
  return Array.from(text.toLowerCase(), (key) => (from.includes(key) ? to[from.indexOf(key)] : key)).join("");
}

/** What the same keys type in the other layouts: ЙЦУКЕН for QWERTY, and the reverse. */
export function otherLayouts(text: string): string[] {
  const latin = /[a-z]/i.test(text);
  const retyped = [RUSSIAN, UKRAINIAN].map((cyrillic) =>
    latin ? retype(text, LATIN, cyrillic) : retype(text, cyrillic, LATIN),
  );
  return [...new Set(retyped)].filter(
    (other) => other !== text.toLowerCase() && !(latin ? /[a-z]/ : /\p{sc=Cyrillic}/u).test(other),
  );
}

const ROWS = ["qwertyuiop", "asdfghjkl", "zxcvbnm", "йцукенгшщзх", "фывапролджэ", "ячсмитьбю"];

export function areNeighbours(a: string, b: string): boolean {
  return ROWS.some((row) => row.includes(a + b) || row.includes(b + a));
}
