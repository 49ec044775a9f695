/** The questions that the app asks before it imports, fetches or crawls anything that came from outside. */
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { isWeb } from "../../url/address.ts";
import { Alert, Button, Check, Dialog, Explanation } from "../parts/controls.tsx";
import { shownUrl } from "../parts/links.tsx";
import { attachPack, importPack, type Prompt, prompt, startCrawl } from "../state/actions.ts";
import { attempt } from "../state/engine.ts";
import { navigate, route } from "../state/route.ts";
import { formatBytes, formatWhen, t } from "../state/text.ts";

const LISTED = 100;

function close(): void {
  prompt.value = undefined;
  if (route.peek().pack) navigate({ ...route.peek(), pack: undefined }, "replace");
}

function Question({
  title,
  answers,
  children,
}: {
  title: string;
  answers: [label: string, work: () => Promise<unknown>][];
  children: ComponentChildren;
}): JSX.Element {
  const answer = (work: () => Promise<unknown>): void => {
    close();
    attempt(work());
  };
  return (
    <Dialog title={title} onClose={close}>
      {children}
      <div class="row end">
        <Button onClick={close}>{t(answers.length > 0 ? "cancel" : "dismiss")}</Button>
        {answers.map(([label, work], n) => (
          <Button key={label} kind={n === answers.length - 1 ? "primary" : undefined} onClick={() => answer(work)}>
            {label}
          </Button>
        ))}
      </div>
    </Dialog>
  );
}

function Listing({ rows }: { rows: [name: string, detail: ComponentChildren][] }): JSX.Element {
  return (
    <ul class="listing bare" tabIndex={0}>
      {rows.slice(0, LISTED).map(([name, detail], n) => (
        <li key={n}>
          <b>{name}</b> <small>{detail}</small>
        </li>
      ))}
      {rows.length > LISTED && <li>{t("andMore", { n: rows.length - LISTED })}</li>}
    </ul>
  );
}

function Seeds({ seeds }: { seeds: string[] }): JSX.Element {
  const [follows, setFollows] = useState(false);
  const crawl = (): Promise<void> => startCrawl(follows ? { seeds } : { seeds, maxDepth: 0, sitemaps: false });
  return (
    <Question title={t("seedsTitle", { n: seeds.length })} answers={seeds.length > 0 ? [[t("startCrawl"), crawl]] : []}>
      <Listing rows={seeds.map((seed) => [shownUrl(seed), ""])} />
      <Check checked={follows} onChange={setFollows}>
        {t("followLinks")}
      </Check>
    </Question>
  );
}

function ask(question: Prompt): JSX.Element {
  switch (question.kind) {
    case "seeds":
      return <Seeds seeds={question.seeds} />;
    case "import": {
      const { pages, bytes, sites } = question.summary;
      return (
        <Question title={t("importTitle")} answers={[[t("import"), () => importPack(question.pack)]]}>
          <p>
            {t("pages", { n: pages })} · {formatBytes(bytes)}
          </p>
          <Listing
            rows={sites.map(({ name, url, pages: n, crawledAt }) => [
              name,
              [shownUrl(url), t("pages", { n }), crawledAt > 0 && formatWhen(crawledAt)].filter(Boolean).join(" · "),
            ])}
          />
          <p class="hint">{t("importHint")}</p>
        </Question>
      );
    }
    case "recipe":
      return (
        <Question
          title={t("recipeTitle")}
          answers={[[t("startCrawl"), () => Promise.all(question.sites.map(({ rules }) => startCrawl(rules)))]]}
        >
          <Listing
            rows={question.sites.map(({ name, rules }) => [
              name,
              [...new Set([...rules.seeds, ...rules.roots])].map(shownUrl).join(", "),
            ])}
          />
        </Question>
      );
    case "problems":
      return (
        <Question title={t("indexedFiles", { n: question.pages })} answers={[]}>
          <p>{t(question.problems.length > 0 ? "leftOut" : "noReadableFiles")}</p>
          <Listing
            rows={question.problems.map(({ name, reason }) => [name, <Explanation key={name} text={reason} />])}
          />
        </Question>
      );
  }
}

export function Prompts(): JSX.Element | null {
  const { pack } = route.value;
  if (prompt.value) return ask(prompt.value);
  if (!pack) return null;
  const answers: [string, () => Promise<void>][] = [
    [t("keepOffline"), () => importPack(pack)],
    [t("searchThere"), () => attachPack(pack)],
  ];
  return (
    <Question title={t("remoteTitle")} answers={isWeb(pack) ? answers : []}>
      <p>
        <code>{pack}</code>
      </p>
      {isWeb(pack) ? (
        <p class="hint">{t("remoteHint")}</p>
      ) : (
        <Alert text="A pack's address must start with http:// or https://." />
      )}
    </Question>
  );
}
