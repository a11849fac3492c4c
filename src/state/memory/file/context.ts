// "edit dist" under "## Never" means the opposite on its own, so such words become the start of the learning.

import { hasNegation } from "../fingerprint.ts";
import { collapseWhitespace } from "../learning.ts";

const HEADING = /^ {0,3}(#{1,6})(?:\s+|$)(.*)/s;
const UNDERLINE = /^ {0,3}(=+|-+)\s*$/;
const ENDS_IN_COLON = /[:：][*_]*$/;
const IS_EMPHASISED = /^([*_]+)[^*_]+\1$/;
const BREAKS_OFF = /^(`{3}|~{3}|\||([-*_])(\s*\2){2,}$)/;
const WARNS =
  /\b(anti-?patterns?|mistakes?|pitfalls?|bad|wrong|deprecated|errores|malas?|antipatr[oó]n(es)?)\b|ошибк|антипаттерн|плох|错误|反模式|[❌🚫⛔]/iu;

const reverses = (text: string) => hasNegation(text) || WARNS.test(text);

const tidy = (text: string) =>
  collapseWhitespace(text.replace(/\*\*|(?<!\S)[*_]+|(?<!_)[*_]+(?!\S)/g, "")).replace(
    /\s*(?<![:：.。!！])[:：.。!！]+$/,
    "",
  );

/** Follows the lines of a file, and knows the words that a bullet at this point depends on. */
export class Context {
  private headings: { level: number; text: string }[] = [];
  private paragraph = "";
  private isParagraphOpen = false;
  private isInList = false;
  /** Kept, since a long lead-in may have many bullets. */
  private words: string | undefined;

  /** Takes a line that is no bullet, or the first line of a code block or comment. */
  pass(given: string): void {
    const line = given.replace(/<!--.*?(-->|$)/g, "").trim();
    const [, hashes, title = ""] = HEADING.exec(line) ?? [];
    const isPartOfItem = this.isInList && /^\s/.test(given);

    if (hashes) this.enter(hashes.length, title.replace(/\s#+$/, ""));
    else if (this.isParagraphOpen && UNDERLINE.test(line)) this.enter(line.startsWith("=") ? 1 : 2, this.paragraph);
    else if (!line || isPartOfItem) this.isParagraphOpen = false;
    else if (BREAKS_OFF.test(line)) this.startParagraph("");
    else if (this.isParagraphOpen) this.paragraph += ` ${line}`;
    else this.startParagraph(line);
  }

  /** The words for the bullet that comes next. Empty when it stands by itself. */
  ofBullet(): string {
    this.isParagraphOpen = false;
    this.isInList = true;

    this.words ??= this.wordsAbove();
    return this.words;
  }

  private wordsAbove(): string {
    const titles = this.headings.map(({ text }) => text);
    const first = titles.findIndex((text) => reverses(text) || ENDS_IN_COLON.test(text));
    return [...(first < 0 ? [] : titles.slice(first)), leadIn(this.paragraph)].map(tidy).filter(Boolean).join(": ");
  }

  private enter(level: number, text: string): void {
    this.headings = [...this.headings.filter((heading) => heading.level < level), { level, text }];
    this.startParagraph("");
  }

  private startParagraph(text: string): void {
    this.paragraph = text;
    this.words = undefined;
    this.isParagraphOpen = text !== "";
    this.isInList = false;
  }
}

function leadIn(paragraph: string): string {
  if (!ENDS_IN_COLON.test(paragraph)) return IS_EMPHASISED.test(paragraph) && reverses(paragraph) ? paragraph : "";

  // "Never do these. For example:" needs both of its sentences.
  const sentences = paragraph.split(/(?<=[.!?])\s+(?=\p{Lu})|(?<=。)/u);
  return sentences.slice(sentences.findIndex(reverses)).join(" ");
}

/** What a bullet means. "Never edit dist" under "Never" says it all already. */
export function inContext(context: string, written: string): string {
  const saysIt = [" ", ":"].some((next) => written.toLowerCase().startsWith(context.toLowerCase() + next));
  return !context || saysIt ? written : `${context}: ${written}`;
}

/** What to write in this context so that it means `text`. Undefined when nothing there would. */
export const wordingFor = (context: string, text: string) =>
  [text.slice(context.length + 2), text].find((written) => written && inContext(context, written) === text);
