/** What each HTML element means to the reader. */

export const Role = {
  inline: 0,
  /** Ends the block before it and the block inside it. */
  block: 1,
  /** Its content is no text of the page. */
  opaque: 2,
  /** Has no content and no end tag. */
  empty: 3,
} as const;
export type Role = (typeof Role)[keyof typeof Role];

export interface Element {
  name: string;
  role: Role;
  /** The open elements whose end tag this one's start implies. */
  closes: ReadonlySet<string> | undefined;
}

const NAMES: [Role, string][] = [
  [
    Role.block,
    `address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption figure
     footer form h1 h2 h3 h4 h5 h6 header hgroup legend li listing main menu nav noscript ol p pre search section summary table
     tbody td tfoot th thead tr ul xmp`,
  ],
  [Role.opaque, "script style template svg select datalist textarea button noframes iframe title rt rp annotation"],
  [Role.empty, "area base br col embed frame hr img input link meta param source track wbr"],
  [Role.inline, "a b code dfn em font html i kbd label samp span strong time tt var"],
];

const CLOSES: Record<string, string> = {
  a: "a",
  li: "li p",
  dt: "dt dd p",
  dd: "dt dd p",
  td: "td th p",
  th: "td th p",
  tr: "tr td th p",
  tbody: "thead tbody tr td th p",
  tfoot: "thead tbody tr td th p",
};

const ELEMENTS = new Map<string, Element>(
  NAMES.flatMap(([role, names]) =>
    names.split(/\s+/).map((name): [string, Element] => {
      const closes = CLOSES[name] ?? (role === Role.block ? "p" : undefined);
      return [name, { name, role, closes: closes ? new Set(closes.split(" ")) : undefined }];
    }),
  ),
);

/** Folds case with `| 0x20`, which leaves digits as they are. */
function hashOf(text: string, from: number, to: number): number {
  let hash = 0;
  for (let at = from; at < to; at++) hash = (hash * 37 + (text.charCodeAt(at) | 0x20)) & 0xfffffff;
  return hash;
}

/** Finds one of a fixed set of names in the source without cutting a string out of it. */
export class NameTable<T> {
  private readonly byHash = new Map<number, [string, T]>();

  constructor(entries: Iterable<[string, T]>) {
    for (const entry of entries) this.byHash.set(hashOf(entry[0], 0, entry[0].length), entry);
  }

  find(source: string, from: number, to: number): T | undefined {
    const entry = this.byHash.get(hashOf(source, from, to));
    if (entry === undefined || entry[0].length !== to - from) return undefined;
    const name = entry[0];
    for (let i = 0; i < name.length; i++)
      if ((source.charCodeAt(from + i) | 0x20) !== name.charCodeAt(i)) return undefined;
    return entry[1];
  }
}

const table = new NameTable(ELEMENTS);

export function elementAt(html: string, from: number, to: number): Element {
  return (
    table.find(html, from, to) ?? { name: html.slice(from, to).toLowerCase(), role: Role.inline, closes: undefined }
  );
}
