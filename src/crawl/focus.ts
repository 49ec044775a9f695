import type { Assembled } from "../page/assemble.ts";
import { fold, formOf } from "../text/forms.ts";
import { tokensOf } from "../text/scanner.ts";
import { stemmerFor, stemOf } from "../text/stems.ts";
import { pathOf, readable } from "../url/address.ts";

/** A link's own words say more about its target than the page that it stands on. */
const PAGE_SHARE = 0.4;

/** For each of a page's targets, how likely it is to be about the topic: the share of the topic's words around the link. */
export function promiseOf({ page, targets, labels }: Assembled, topic: string): Float32Array {
  const forms = tokensOf(topic).map((token) => formOf(token.text));
  const stems = [...new Set(forms.flatMap((form) => [fold(form), stemOf(form, stemmerFor(form, page.language))]))];
  const share = (text: string): number => {
    const folded = fold(text.toLowerCase());
    return stems.filter((stem) => folded.includes(stem)).length / Math.max(1, stems.length);
  };
  const own = PAGE_SHARE * share(page.blocks.map((block) => block.text).join(" "));
  return Float32Array.from(targets, (target, n) => own + share(`${labels[n]} ${readable(pathOf(target.url))}`));
}
