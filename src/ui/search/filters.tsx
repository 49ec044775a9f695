import type { JSX } from "preact";
import type { Facets } from "../../engine/index.ts";
import { Select } from "../parts/controls.tsx";
import { Link } from "../parts/links.tsx";
import { sites } from "../state/engine.ts";
import { collections } from "../state/preferences.ts";
import { navigate, type Route, route } from "../state/route.ts";
import { formatNumber, languageName, t } from "../state/text.ts";

export function Filters({ facets }: { facets: Facets | undefined }): JSX.Element {
  const now = route.value;
  const choose = (field: keyof Route, label: string, options: (readonly [string, string])[]): JSX.Element => (
    <Select
      label={label}
      value={now[field] ?? ""}
      options={options}
      onChange={(value) => navigate({ ...now, [field]: value || undefined })}
    />
  );
  /** A filter is offered where it would change something, or is in force. */
  const facet = (
    field: "host" | "lang" | "type",
    label: string,
    counts: Facets["site"] = [],
    nameOf: (value: string) => string,
  ): JSX.Element | null => {
    const chosen = now[field];
    const named = counts.filter(({ value }) => value !== "");
    if (chosen === undefined && (counts.length < 2 || named.length === 0)) return null;
    const all =
      chosen === undefined || named.some(({ value }) => value === chosen)
        ? named
        : [...named, { value: chosen, count: 0 }];
    return choose(field, label, [
      ["", label],
      ...all.map(({ value, count }) => [value, `${nameOf(value)} (${formatNumber(count)})`] as const),
    ]);
  };
  const places = [
    ...collections.value.map(({ name }) => [name, name] as const),
    ...(sites.value ?? []).filter(({ id }) => id === now.in).map(({ id, name }) => [id, name] as const),
  ];
  const groupings = ["site", "folder", "language", "site,folder", "language,site"].map((keys) => {
    const names = keys.split(",").map((key) => t(`by_${key as "site" | "folder" | "language"}`));
    return [keys, names.join(", ")] as const;
  });
  return (
    <div class="filters">
      <nav class="tabs" aria-label={t("kindOfResults")}>
        <Link to={{ ...now, tab: undefined }} aria-current={now.tab ? undefined : "page"}>
          {t("tabPages")}
        </Link>
        <Link to={{ ...now, tab: "images", group: undefined }} aria-current={now.tab ? "page" : undefined}>
          {t("tabImages")}
        </Link>
      </nav>
      {places.length > 0 && choose("in", t("collections"), [["", t("everywhere")], ...places])}
      {facet("host", t("allSites"), facets?.site, (host) => host)}
      {facet("lang", t("allLanguages"), facets?.language, languageName)}
      {facet("type", t("allTypes"), facets?.type, (type) => type.toUpperCase())}
      {choose("sort", t("order"), [
        ["", t("byRelevance")],
        ["date", t("byDate")],
      ])}
      {!now.tab && choose("group", t("grouping"), [["", t("ungrouped")], ...groupings])}
    </div>
  );
}
