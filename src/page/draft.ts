import type { Block, PageType } from "./page.ts";

/** A link as the page wrote it. */
export interface RawLink {
  href: string;
  text: string;
  margin: boolean;
  /** False for links that lead the robot somewhere and speak for nothing: frames, `<link>`, hidden ones. */
  cites: boolean;
}

/** What the reader of one format found, before URLs are resolved and the language is detected. */
export interface Draft {
  type: PageType;
  title: string;
  description: string;
  keywords: string;
  declaredLanguage: string;
  day: number;
  /** The visible content, menus and footers left out. */
  body: Block[];
  links: RawLink[];
  base: string;
  canonical: string;
  icon: string;
  /** The target of a prompt `<meta http-equiv=refresh>`. */
  refresh: string;
  /** The values of the robots meta tags that address Wormery, joined by commas. */
  robots: string;
  hasScripts: boolean;
  hasPassword: boolean;
}

export function emptyDraft(type: PageType): Draft {
  return {
    type,
    title: "",
    description: "",
    keywords: "",
    declaredLanguage: "",
    day: 0,
    body: [],
    links: [],
    base: "",
    canonical: "",
    icon: "",
    refresh: "",
    robots: "",
    hasScripts: false,
    hasPassword: false,
  };
}

// A saved log's colour codes go whole, or their tails would stick to the next word.
// oxlint-disable-next-line no-control-regex -- these are the characters to remove
const CONTROLS = /\x1b\[[\d;]{0,40}m|[\0-\x08\x0b\x0e-\x1f\x7f-\x9f]/g;

/** Text as it is stored: in one Unicode form, with `\n` for line ends and no other control codes but tabs. */
export function cleanText(text: string): string {
  if (!/[^\t\n -~]/.test(text)) return text;
  return text
    .replace(/\r\n?|\f/g, "\n")
    .replace(CONTROLS, "")
    .toWellFormed()
    .normalize("NFC");
}

export function cleanLine(text: string): string {
  return cleanText(text).replace(/\s+/g, " ").trim();
}
