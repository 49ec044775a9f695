/** Replies with status 200 that are not the page that was asked for. */
import type { Draft } from "../page/draft.ts";
import { BlockKind, isIndexed } from "../page/page.ts";

export interface Refusal {
  /** "gone" removes an earlier copy of the page; the others keep it. */
  kind: "gone" | "script" | "blocked" | "empty";
  reason: string;
}

/** Real pages about these subjects are longer than the stand-ins are. */
const STAND_IN_LENGTH = 600;
const SHELL_LENGTH = 300;

const NOT_FOUND =
  /^\W*(?:(?:oops|sorry|error|ошибка|помилка)\W+)?(?:404(?:\W*$|\W+(?:not|page|file|error)\b|\s*[|–—:-])|(?:(?:the|this) )?(?:page |file )?(?:was )?not found|(?:the|this) page (?:does not|doesn.t) exist)|страница не найдена|сторінк[ау] не знайден[ао]|页面(?:不存在|未找到)|找不到[网页頁]/i;
const CHALLENGE =
  /just a moment|checking (?:your|if the site)|verif(?:y|ying) (?:that )?you(?: a|.)re (?:a |not a )?(?:human|bot|robot)|are you a (?:robot|human)|attention required|making sure you.re not a bot|ddos[- ]guard|complete the (?:captcha|security check)|unusual traffic|вы не робот|ви не робот|人机验证/i;
const LOGIN = /\b(?:log ?in|sign ?in|log ?on|authenticat)|вход|войти|увійти|вхід|登录|登入/i;
const ASKS_FOR_SCRIPTS =
  /(?:enable|requires?|needs?|turn on|without) javascript|javascript (?:is )?(?:required|disabled|must)|^loading\W*$/i;

export function textLengthOf(draft: Draft): number {
  return draft.body.reduce((sum, block) => sum + (isIndexed(block) ? block.text.length : 0), 0);
}

export function refusalOf(draft: Draft): Refusal | undefined {
  const length = textLengthOf(draft);
  if (length > STAND_IN_LENGTH) return undefined;
  if (draft.type === "pdf" && length === 0)
    return { kind: "empty", reason: "The PDF has no text layer; it may be a scan." };
  const text = draft.body.map((block) => block.text).join(" ");
  const names = [draft.title, draft.body.find((block) => block.kind === BlockKind.heading)?.text ?? ""];
  if (draft.type === "html") {
    if (names.some((name) => NOT_FOUND.test(name)))
      return { kind: "gone", reason: "The server answers 200, but the page says that it was not found." };
    if (CHALLENGE.test(`${draft.title} ${text}`))
      return { kind: "blocked", reason: "Blocked: the site shows a bot challenge instead of the page." };
    if (draft.hasPassword && names.some((name) => LOGIN.test(name)))
      return { kind: "blocked", reason: "Blocked: the site asks for a login, and Wormery has none." };
    const isShell = length === 0 ? draft.links.length === 0 : length < SHELL_LENGTH && ASKS_FOR_SCRIPTS.test(text);
    if (draft.hasScripts && isShell)
      return { kind: "script", reason: "The page needs JavaScript to show its text, and Wormery runs none." };
  }
  return length === 0 ? { kind: "empty", reason: "The page has no text of its own." } : undefined;
}
