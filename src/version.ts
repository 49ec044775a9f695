/** The release, as sent in the User-Agent. A test keeps it equal to `package.json`. */
export const VERSION = "0.1.0";

/** The layout of packs, manifests, journals and stored pages. A reader refuses a higher one. */
export const FORMAT_VERSION = 1;

/** The tokenizer, the stemmers and the postings. Segments of another version are rebuilt from their stored pages. */
export const ANALYZER_VERSION = 1;
