// The bullet "edit dist" under the heading "Never" would mean the opposite alone. Such a heading, or a paragraph that
// introduces the list, is the bullet's context. It becomes the start of the learning: "Never: edit dist".
import { hasNegation } from "../fingerprint.ts";
import { collapseWhitespace } from "../learning.ts";

export interface Heading {
  depth: number;
  text: string;
}

export const ENDS_IN_COLON = /[:：][*_]*$/;
const IS_EMPHASISED = /^([*_]+)[^*_]+\1$/;
const EMPHASIS_MARKS = /\*\*|(?<!\S)[*_]+|(?<!_)[*_]+(?!\S)/g;
const FINAL_PUNCTUATION = /\s*(?<![:：.。!！])[:：.。!！]+$/;
const WARNING_WORDS =
  /\b(anti-?patterns?|mistakes?|pitfalls?|bad|wrong|deprecated|errores|malas?|antipatr[oó]n(es)?)\b|ошибк|антипаттерн|плох|错误|反模式|[❌🚫⛔]/iu;

const reversesMeaning = (text: string) => hasNegation(text) || WARNING_WORDS.test(text);
const removeComments = (text: string) => collapseWhitespace(text.replace(/<!--.*?(-->|$)/gm, ""));

/** The context of a list under these headings and directly after this paragraph. Empty when it needs none. */
export function findContext(headings: Heading[], paragraph: string): string {
  const titles = headings.map(({ text }) => removeComments(text));
  const first = titles.findIndex((title) => reversesMeaning(title) || ENDS_IN_COLON.test(title));

  return [...(first < 0 ? [] : titles.slice(first)), findIntroduction(removeComments(paragraph))]
    .map((text) => collapseWhitespace(text.replace(EMPHASIS_MARKS, "")).replace(FINAL_PUNCTUATION, ""))
    .filter(Boolean)
    .join(": ");
}

function findIntroduction(paragraph: string): string {
  if (!ENDS_IN_COLON.test(paragraph))
    return IS_EMPHASISED.test(paragraph) && reversesMeaning(paragraph) ? paragraph : "";

  // The last sentence is usually enough, but "Never do these. For example:" needs both.
  const sentences = paragraph.split(/(?<=[.!?])\s+(?=\p{Lu})|(?<=。)/u);
  return sentences.slice(sentences.findIndex(reversesMeaning)).join(" ");
}

/** Puts the context in front of a bullet's text, unless the text starts with it, as "Never edit dist" does. */
export function addContext(context: string, written: string): string {
  const repeatsContext = [" ", ":"].some((next) => written.toLowerCase().startsWith(context.toLowerCase() + next));
  return !context || repeatsContext ? written : `${context}: ${written}`;
}

/** The inverse of `addContext`. Undefined when no bullet in this context would be read as `text`. */
export const removeContext = (context: string, text: string) =>
  [text.slice(context.length + 2), text].find((written) => written && addContext(context, written) === text);
