/** Draws stored blocks. All of it is elements made here and text, so a page has no markup of its own to run. */
import type { ComponentChildren, JSX } from "preact";
import type { Span, StoredPage } from "../../engine/index.ts";
import { BlockKind, SpanKind } from "../../page/page.ts";
import { withoutFragment } from "../../url/address.ts";
import { Icon } from "../parts/icon.tsx";
import { Link, WebLink } from "../parts/links.tsx";
import { usePicture } from "../parts/pictures.tsx";
import type { Run, Unit } from "./layout.ts";

export interface Reading {
  page: StoredPage;
  stored: ReadonlySet<string>;
  query: string | undefined;
  /** The level at which each heading is drawn, so that none is skipped. */
  levels: ReadonlyMap<number, number>;
}

function indent(depth: number): string {
  return `depth-${Math.max(0, Math.min(5, depth))}`;
}

function styled(spans: readonly Span[], text: ComponentChildren): ComponentChildren {
  const has = (kind: SpanKind): boolean => spans.some((span) => span.kind === kind);
  let content = text;
  if (has(SpanKind.code)) content = <code>{content}</code>;
  if (has(SpanKind.emphasis) || has(SpanKind.definition)) content = <em>{content}</em>;
  return has(SpanKind.strong) ? <strong>{content}</strong> : content;
}

function linked({ stored, query }: Reading, href: string, content: ComponentChildren): ComponentChildren {
  const url = withoutFragment(href);
  if (stored.has(url))
    return <Link to={{ q: query, read: url, hash: href.slice(url.length + 1) || TOP }}>{content}</Link>;
  return (
    <WebLink url={href} class="outside">
      {content}
    </WebLink>
  );
}

/** The fragment that means the top of a page, as it does in a browser. */
export const TOP = "top";

function inline(reading: Reading, n: number): ComponentChildren {
  const { text, spans } = reading.page.blocks[n];
  const marks = reading.page.marks[n];
  if (spans.length === 0 && marks.length === 0) return text;
  const cuts = [...new Set([0, text.length, ...spans.flatMap(({ from, to }) => [from, to]), ...marks.flat()])].sort(
    (a, b) => a - b,
  );
  const groups: { link: Span | undefined; pieces: ComponentChildren[] }[] = [];
  let open: Span[] = [];
  let nextSpan = 0;
  let mark = 0;
  for (let i = 0; i + 1 < cuts.length; i++) {
    const from = cuts[i];
    while (nextSpan < spans.length && spans[nextSpan].from <= from) open.push(spans[nextSpan++]);
    open = open.filter((span) => span.to > from);
    while (mark < marks.length && marks[mark][1] <= from) mark++;
    const piece = text.slice(from, cuts[i + 1]);
    const link = open.find((span) => span.kind === SpanKind.link && span.href !== "");
    if (groups.length === 0 || groups[groups.length - 1].link !== link) groups.push({ link, pieces: [] });
    groups[groups.length - 1].pieces.push(
      styled(open, marks[mark]?.[0] <= from ? <mark data-mark={`${n}-${mark}`}>{piece}</mark> : piece),
    );
  }
  return groups.map(({ link, pieces }) => (link ? linked(reading, link.href, pieces) : pieces));
}

function Picture({ url, alt, n }: { url: string; alt: string; n: number }): JSX.Element | null {
  const source = usePicture(url);
  if (source) return <img data-block={n} src={source} alt={alt} />;
  return alt === "" ? null : (
    <p data-block={n} class="absent">
      <Icon name="image" /> {alt}
    </p>
  );
}

function Paragraph({ reading, run, flat }: { reading: Reading; run: Run; flat?: boolean }): JSX.Element | null {
  const [n] = run;
  const { kind, depth, text, spans } = reading.page.blocks[n];
  if (kind === BlockKind.image) return <Picture url={spans[0]?.href ?? ""} alt={text} n={n} />;
  if (text === "") return null;
  const content = run.map((piece) => inline(reading, piece));
  const shared = { "data-block": n, class: flat ? "" : indent(depth) };
  if (kind === BlockKind.heading) {
    const Heading = `h${reading.levels.get(n) ?? 2}` as "h2";
    return <Heading data-block={n}>{content}</Heading>;
  }
  if (kind === BlockKind.code) return <pre {...shared}>{content}</pre>;
  if (kind === BlockKind.quote) return <blockquote {...shared}>{content}</blockquote>;
  const role = kind === BlockKind.term ? "term" : kind === BlockKind.caption ? "caption" : "";
  return (
    <p {...shared} class={`${shared.class} ${role}`}>
      {content}
    </p>
  );
}

export function UnitView({ reading, unit }: { reading: Reading; unit: Unit }): JSX.Element {
  if (unit.kind === "block") return <Paragraph reading={reading} run={unit.run} />;
  if (unit.kind === "list") {
    const List = unit.ordered ? "ol" : "ul";
    return (
      <List class={indent(unit.depth - 1)} {...(unit.ordered && { start: unit.start })}>
        {unit.items.map((run) => (
          <li key={run[0]} data-block={run[0]}>
            {run.map((piece) => inline(reading, piece))}
          </li>
        ))}
      </List>
    );
  }
  return (
    // A table that scrolls sideways must be reachable from the keyboard.
    <div class="table" tabIndex={0}>
      <table>
        <tbody>
          {unit.rows.map((row) => (
            <tr key={row[0].runs[0][0]}>
              {row.map(({ columns, isHeader, runs }) => {
                const Tag = isHeader && reading.page.blocks[runs[0][0]].text !== "" ? "th" : "td";
                return (
                  <Tag key={runs[0][0]} colSpan={columns}>
                    {runs.map((run) => (
                      <Paragraph key={run[0]} reading={reading} run={run} flat />
                    ))}
                  </Tag>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
