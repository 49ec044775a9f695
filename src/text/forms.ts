const NON_ASCII = /[\u0080-\uffff]/;
/** Anything but ASCII, common Cyrillic without ё, and common Han, which normalising leaves as they are. */
const MAY_FOLD = /[\u0080-\u0401\u0451\u0460-\u4dff\ua000-\uffff]/;
const PLAIN_LETTERS: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
  ё: "е",
};

/** A token as it is filed: in lower case and one Unicode form, with one apostrophe, and with its diacritics. */
export function formOf(token: string): string {
  if (!MAY_FOLD.test(token)) return token.toLowerCase();
  return token
    .replace(/\u00ad|\u200c|\u200d|\u2060|\p{Variation_Selector}/gu, "")
    .toWellFormed()
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\u2019\u2018\u02bc]/g, "'")
    .replace(/(?<=\p{sc=Cyrillic})[\u0300\u0301]|(?<=i)\u0307/gu, "");
}

/** A form without the diacritics of Latin and Greek, and with е for ё. Й and ї are letters of their own. */
export function fold(form: string): string {
  if (!MAY_FOLD.test(form)) return form;
  return form
    .normalize("NFD")
    .replace(/(?<=[\p{sc=Latin}\p{sc=Greek}])\p{M}+/gu, "")
    .normalize("NFC")
    .replace(/[ßæœøłđıςё]/g, (letter) => PLAIN_LETTERS[letter]);
}

function partBoundary(lower: string, upper: string, latin: string, flags: string): RegExp {
  const humps = `(?<=[${lower}\\d])(?=[${upper}])|(?<=[${upper}])(?=[${upper}][${lower}]{2})`;
  return new RegExp(`[_+#]+|${humps}|['’](?<=^[${latin}]{1,4}.)(?=[${latin}]{3})`, flags);
}

const MAY_HAVE_PARTS = /[_+#'’]|.\p{Lu}/u;
const PART_BOUNDARY = partBoundary("\\p{Ll}", "\\p{Lu}", "\\p{sc=Latin}", "u");
/** The same, several times faster. */
const ASCII_PART_BOUNDARY = partBoundary("a-z", "A-Z", "a-zA-Z", "");

/** The forms of an identifier's parts (`max_wal_size`, `evictAll`, `C++`); none for a plain word. */
export function partsOf(word: string): string[] {
  if (!MAY_HAVE_PARTS.test(word)) return [];
  const parts = word.split(NON_ASCII.test(word) ? PART_BOUNDARY : ASCII_PART_BOUNDARY);
  return parts.length < 2 ? [] : [...new Set(parts.filter((part) => part !== "").map(formOf))];
}
