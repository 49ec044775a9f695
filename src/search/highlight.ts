import { formOf, partsOf } from "../text/forms.ts";
import { TokenKind, tokensOf } from "../text/scanner.ts";
import type { Plan } from "./plan.ts";
import type { Mark } from "./types.ts";

/** Marks in any text the forms that a query matched. */
export class Highlighter {
  private readonly words = new Set<string>();
  private readonly parts = new Set<string>();

  constructor({ words, terms }: Plan) {
    const wholes = terms.filter((term) => /.[.:-]|^-/.test(term.text));
    for (const term of [...words.flatMap((word) => word.signs.concat(word.parts)), ...wholes]) {
      for (const { variant } of term.lists) (variant.part ? this.parts : this.words).add(variant.form);
    }
  }

  /** Sorted, and neither overlapping nor touching. */
  marks(text: string): Mark[] {
    if (this.words.size + this.parts.size === 0) return [];
    const found: Mark[] = [];
    const parts = [...this.parts];
    for (const token of tokensOf(text)) {
      const form = formOf(token.text);
      if (this.words.has(form)) found.push([token.from, token.to]);
      else if (token.kind === TokenKind.word && parts.some((part) => form.includes(part))) {
        for (const part of partsOf(token.text)) {
          if (!this.parts.has(part)) continue;
          const at = form.length === token.text.length ? form.indexOf(part) : -1;
          found.push(at < 0 ? [token.from, token.to] : [token.from + at, token.from + at + part.length]);
        }
      }
    }
    const marks: Mark[] = [];
    for (const mark of found.sort((a, b) => a[0] - b[0])) {
      const last = marks.at(-1);
      if (last && mark[0] <= last[1]) last[1] = Math.max(last[1], mark[1]);
      else marks.push(mark);
    }
    return marks;
  }
}
