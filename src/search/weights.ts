/** Every ranking weight, with its reason. `docs/benchmarks.md` shows what each signal earns. */
export const WEIGHTS = {
  /** BM25's k1: how soon more occurrences stop counting. */
  saturation: 1.3,
  /** BM25's b, from 0 to 1: how far length counts against a page. */
  length: 0.65,

  // Each zone that a word stands in adds this many occurrences, which no length dilutes.
  title: 2,
  heading: 0.9,
  definition: 2,
  emphasis: 0.3,
  code: 0.05,
  alt: 0.1,
  description: 0.4,
  /** Anyone can claim keywords, so they count for little. */
  keywords: 0.2,
  url: 1,

  /** Occurrences that the text of links adds, for each e-fold of the links' weight. */
  anchor: 1,
  /** The share of an occurrence that a part of an identifier is. */
  part: 0.35,
  /** The share that a longer word is, when the query's last word may be unfinished. */
  completion: 0.15,
  /** The share of its occurrences in a site's repeated blocks that a word loses. */
  template: 0.8,

  // Terms that a query implies, against 1 for a word that it holds.
  /** The very form that was typed, above the others of its stem. */
  exactForm: 0.15,
  /** A dotted name, a hyphenated word or a flag as a whole, above its words. */
  chain: 0.5,
  /** The parts of an identifier, together. */
  identifierParts: 0.3,
  /** In text without spaces, one character and two neighbours. */
  character: 0.5,
  pair: 0.5,

  // Shares of the query's whole weight that the best candidates can gain.
  /** Its words stand close together, in the order typed. */
  proximity: 0.15,
  /** One sentence holds its words. */
  sentence: 0.15,
  /** It is the whole of the title or first heading, of another heading, or of a defined name. */
  wholeTitle: 0.45,
  wholeHeading: 0.35,
  wholeDefinition: 0.45,
  /** Or the name that opens a row or an item. */
  wholeEntry: 0.2,
  /** It is the whole text of links to the page or to one section. */
  wholeAnchor: 0.25,
  /** The weight of links at which a link text earns half of `wholeAnchor`. */
  anchorSaturation: 0.5,
  /** The power of the share of the query that a name holds: higher asks for more of it. */
  queryCover: 2,
  /** The power of the share of a name that the query holds, and what a name earns however long it is. */
  nameCover: 1,
  nameFloor: 0.2,
  /** The share of a word that a part of an identifier in a name is. */
  partInName: 0.6,
  /** The share of a word that another form of it in a name is. */
  formInName: 0.85,
  /** The lesser of the best title and the best section adds this share of itself. */
  secondName: 0.3,
  /** Other pages of the same site match well too. */
  site: 0.05,

  /** The share by which the score grows with each doubling of the citation index. */
  citation: 0.035,
  /** What a near-duplicate keeps of its score, so that the original wins a near tie. */
  version: 0.95,
  /** A page's score is divided by 1 plus this times the stuffed share of its prose. */
  stuffing: 6,
  /** Each further hit in a group counts this share of the one before, so that size alone gains little. */
  groupDamping: 0.3,
};
export type Weights = typeof WEIGHTS;

/** How many candidates the signals that read positions reorder, whatever the limit and offset. */
export const RERANKED = 30;
/** With fewer pages than this that have all the words, partial matches follow. */
export const FEW_HITS = 10;
