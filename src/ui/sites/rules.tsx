import type { JSX } from "preact";
import type { Rules } from "../../engine/index.ts";
import { Check, Field, Lines, Select } from "../parts/controls.tsx";
import { t } from "../state/text.ts";

const SCHEDULES = { 1: "hourly", 24: "daily", 168: "weekly", 720: "monthly" } as const;

export function scheduleName(schedule: Rules["schedule"]): string {
  if (typeof schedule === "string") return t(`schedule_${schedule}`);
  return schedule in SCHEDULES
    ? t(`schedule_${SCHEDULES[schedule as keyof typeof SCHEDULES]}`)
    : t("everyHours", { n: schedule });
}

export function RulesForm({
  rules,
  onChange,
}: {
  rules: Rules;
  onChange: (changes: Partial<Rules>) => void;
}): JSX.Element {
  const number = (value: number | undefined, least: number, take: (value: number | undefined) => void): JSX.Element => (
    <input
      type="number"
      min={least}
      value={value ?? ""}
      placeholder={t("noLimit")}
      onInput={({ currentTarget: { value: text } }) => take(text === "" ? undefined : Number(text))}
    />
  );
  const schedules = [...new Set<Rules["schedule"]>(["auto", 1, 24, 168, 720, "never", rules.schedule])];
  const pathSchedules = (lines: string[]): Rules["schedules"] =>
    lines.map((line) => line.split(/\s+/)).map(([pattern, hours]) => ({ pattern, hours: Number(hours) }));
  return (
    <div class="fields">
      <Field label={t("scope")}>
        <Select
          value={rules.scope}
          options={(["folder", "host", "domain"] as const).map((scope) => [scope, t(`scope_${scope}`)] as const)}
          onChange={(scope) => onChange({ scope })}
        />
      </Field>
      <Field label={t("schedule")}>
        <Select
          value={String(rules.schedule)}
          options={schedules.map((each) => [String(each), scheduleName(each)] as const)}
          onChange={(chosen) => onChange({ schedule: schedules.find((each) => String(each) === chosen) })}
        />
      </Field>
      <Field label={t("maxPages")}>
        <input
          type="number"
          min={1}
          required
          defaultValue={rules.maxPages}
          onInput={(event) => onChange({ maxPages: Number(event.currentTarget.value) })}
        />
      </Field>
      <Field label={t("maxDepth")}>{number(rules.maxDepth, 0, (maxDepth) => onChange({ maxDepth }))}</Field>
      <Field label={t("maxMegabytes")}>
        {number(rules.maxBytes && rules.maxBytes / 1e6, 1, (megabytes) =>
          onChange({ maxBytes: megabytes && Math.round(megabytes * 1e6) }),
        )}
      </Field>
      <Field label={t("languages")}>
        <input
          type="text"
          placeholder="en, uk"
          defaultValue={rules.languages.join(", ")}
          onInput={(event) =>
            onChange({ languages: event.currentTarget.value.toLowerCase().match(/\b[a-z]{2}\b/g) ?? [] })
          }
        />
      </Field>
      <Field label={t("crawlOrder")}>
        <Select
          value={rules.order}
          options={(["cited", "breadth", "depth", "focused"] as const).map(
            (order) => [order, t(`order_${order}`)] as const,
          )}
          onChange={(order) => onChange({ order })}
        />
      </Field>
      <Field label={t("topic")}>
        <input
          type="text"
          value={rules.topic}
          onInput={({ currentTarget: { value } }) => onChange({ topic: value, order: value ? "focused" : "cited" })}
        />
      </Field>
      <Field label={t("include")} hint={t("patternsHint")}>
        <Lines value={rules.include} placeholder="/docs/*" onChange={(include) => onChange({ include })} />
      </Field>
      <Field label={t("exclude")} hint={t("patternsHint")}>
        <Lines
          key={rules.exclude.join()}
          value={rules.exclude}
          placeholder="*/changelog/"
          onChange={(exclude) => onChange({ exclude })}
        />
      </Field>
      <Field label={t("pathSchedules")} hint={t("pathSchedulesHint")}>
        <Lines
          value={rules.schedules.map(({ pattern, hours }) => `${pattern} ${hours}`)}
          placeholder="/news/ 6"
          onChange={(lines) => onChange({ schedules: pathSchedules(lines) })}
        />
      </Field>
      <div>
        <Check checked={rules.sitemaps} onChange={(sitemaps) => onChange({ sitemaps })}>
          {t("useSitemaps")}
        </Check>
        <Check checked={rules.images} onChange={(images) => onChange({ images })}>
          {t("storeImages")}
        </Check>
        <Check checked={rules.pace === "full"} onChange={(full) => onChange({ pace: full ? "full" : "polite" })}>
          {t("fullPace")}
        </Check>
      </div>
    </div>
  );
}
