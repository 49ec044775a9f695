/** The interface's words, numbers and dates, in the user's language. */
import { computed, effect, signal } from "@preact/signals";
import { en, type Words } from "../locales/en.ts";
import { language } from "./preferences.ts";

export const LANGUAGES = { en: "English", ru: "Русский", uk: "Українська", zh: "中文" };

const LOADERS: Record<string, () => Promise<Words>> = {
  en: async () => en,
  ru: async () => (await import("../locales/ru.ts")).ru,
  uk: async () => (await import("../locales/uk.ts")).uk,
  zh: async () => (await import("../locales/zh.ts")).zh,
};

const wanted = computed(
  () =>
    [language.value, ...navigator.languages].map((tag) => tag.split("-")[0]).find((code) => code in LANGUAGES) ?? "en",
);
const loaded = signal({ code: "en", words: en });

export async function loadWords(): Promise<void> {
  const code = wanted.value;
  const words = await LOADERS[code]();
  if (code !== wanted.peek()) return;
  loaded.value = { code, words };
  document.documentElement.lang = code;
}
effect(() => void loadWords().catch(() => {}));

const formats = computed(() => {
  const { code } = loaded.value;
  return {
    plural: new Intl.PluralRules(code),
    number: new Intl.NumberFormat(code, { maximumFractionDigits: 1 }),
    relative: new Intl.RelativeTimeFormat(code, { numeric: "auto" }),
    date: new Intl.DateTimeFormat(code, { dateStyle: "medium", timeZone: "UTC" }),
    languages: new Intl.DisplayNames(code, { type: "language" }),
  };
});

/** Fills `{name}` from `values`. A text with forms between bars takes the one for `n`: one, few, and the rest. */
export function t(key: keyof Words, values: Record<string, string | number> = {}): string {
  const forms = loaded.value.words[key].split("|");
  const category = forms.length > 1 ? formats.value.plural.select(Number(values.n)) : "one";
  const form = category === "one" ? forms[0] : category === "few" ? forms[1] : forms[forms.length - 1];
  return form.replace(/\{(\w+)\}/g, (_, name: string) =>
    typeof values[name] === "number" ? formatNumber(values[name]) : values[name],
  );
}

export function formatNumber(value: number): string {
  return formats.value.number.format(value);
}

export function formatBytes(bytes: number): string {
  const power = Math.max(1, Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3)));
  const unit = ["kilobyte", "megabyte", "gigabyte"][power - 1];
  return (bytes / 1000 ** power).toLocaleString(loaded.value.code, { style: "unit", unit, maximumFractionDigits: 1 });
}

export function formatDate(day: string): string {
  return formats.value.date.format(new Date(day));
}

/** Such as "3 days ago" or "in 2 minutes". */
export function formatWhen(at: number): string {
  const seconds = (at - Date.now()) / 1000;
  const units = [
    ["day", 86_400],
    ["hour", 3600],
    ["minute", 60],
  ] as const;
  const [unit, size] = units.find(([, length]) => Math.abs(seconds) >= length) ?? ["second", 1];
  return formats.value.relative.format(Math.round(seconds / size), unit);
}

export function languageName(code: string): string {
  return (/^[a-z]{2,3}$/.test(code) && formats.value.languages.of(code)) || code || "?";
}
