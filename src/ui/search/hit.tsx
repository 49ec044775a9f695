import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Factor, Hit, Snippet } from "../../engine/index.ts";
import { isWeb } from "../../url/address.ts";
import { Icon } from "../parts/icon.tsx";
import { Link, shownUrl, WebLink } from "../parts/links.tsx";
import { Favicon, usePicture } from "../parts/pictures.tsx";
import { formatDate, t } from "../state/text.ts";
import { routeOfHit } from "./state.ts";

function Marked({ text, marks }: Snippet): JSX.Element {
  const pieces: ComponentChildren[] = marks.flatMap(([from, to], n) => [
    text.slice(marks[n - 1]?.[1] ?? 0, from),
    <mark key={from}>{text.slice(from, to)}</mark>,
  ]);
  return <>{[...pieces, text.slice(marks.at(-1)?.[1] ?? 0)]}</>;
}

export function HitView({ hit, level }: { hit: Hit; level: number }): JSX.Element {
  const { url, title, section, snippet, date, missing, versions, explanation, type, language } = hit;
  const [opened, setOpened] = useState<"why" | "versions">();
  const toggle = (part: "why" | "versions", label: string): JSX.Element => (
    <button
      type="button"
      class="link"
      aria-expanded={opened === part}
      onClick={() => setOpened(opened === part ? undefined : part)}
    >
      {label}
    </button>
  );
  const Heading = `h${Math.min(6, level)}` as "h2";
  const to = routeOfHit(url, section?.id);
  return (
    <li class="hit">
      <div class="hit-path">
        <Favicon url={url} />
        <span class="path">{shownUrl(url).replaceAll("/", " › ")}</span>
        {type === "pdf" && <span class="tag">PDF</span>}
      </div>
      <Heading lang={language || undefined}>
        <Link to={to} class="hit-link">
          {title}
        </Link>
        {section && !title.includes(section.heading) && (
          <Link to={to} class="hit-section">
            {section.heading}
          </Link>
        )}
      </Heading>
      {snippet && (
        <p class="snippet" lang={language || undefined}>
          <Marked {...snippet} />
        </p>
      )}
      <div class="hit-more">
        {missing && (
          <span>
            {t("lacks")} <s>{missing.join(", ")}</s>
          </span>
        )}
        {date && <time dateTime={date}>{formatDate(date)}</time>}
        {versions && toggle("versions", t("versions", { n: versions.length }))}
        {isWeb(url) && <WebLink url={url + (to.hash ? `#${to.hash}` : "")}>{t("original")}</WebLink>}
        {explanation && toggle("why", t("why"))}
      </div>
      {opened === "versions" && (
        <ul class="panel bare">
          {versions?.map((version) => (
            <li key={version.url}>
              <Link to={routeOfHit(version.url)}>{shownUrl(version.url)}</Link>
            </li>
          ))}
        </ul>
      )}
      {opened === "why" && explanation && <Why factors={explanation} score={hit.score} />}
    </li>
  );
}

type ZoneName =
  "code" | "emphasis" | "heading" | "definition" | "title" | "url" | "description" | "keywords" | "alt" | "link";

function labelOf({ factor, detail: [word = "", ...zones] = [] }: Factor): string {
  if (factor !== "word") return t(`factor_${factor}`);
  if (word.startsWith("=")) return t("factor_exact", { word: word.slice(1) });
  return t("factor_word", {
    word,
    zones: zones.map((zone) => t(`zone_${zone as ZoneName}`)).join(", ") || t("zone_text"),
  });
}

function Why({ factors, score }: { factors: Factor[]; score: number }): JSX.Element {
  return (
    <table class="panel why">
      <tbody>
        {factors.map((factor) => (
          <tr key={labelOf(factor)}>
            <th scope="row">{labelOf(factor)}</th>
            <td>
              <meter value={Math.abs(factor.value)} max={score} aria-hidden="true" /> {factor.value.toFixed(2)}
            </td>
          </tr>
        ))}
        <tr class="sum">
          <th scope="row">{t("score")}</th>
          <td>{score.toFixed(2)}</td>
        </tr>
      </tbody>
    </table>
  );
}

export function ImageTile({ hit, url, text }: { hit: Hit; url: string; text: string }): JSX.Element {
  const source = usePicture(url);
  return (
    <li>
      <Link to={routeOfHit(hit.url)} class="tile hit-link">
        <span class="tile-picture">{source ? <img src={source} alt="" /> : <Icon name="image" />}</span>
        <span class="tile-text">{text}</span>
        <small>{hit.title}</small>
      </Link>
    </li>
  );
}
