import { readFileSync } from "node:fs";
import { packageFile } from "../../../base/package-files.ts";
import { escapeRegExp } from "../../../base/text.ts";

/** The categories of phrases in data/guard.json, which lists them for each human language. */
type Connective = "negation" | "ban" | "contrast" | "boundary" | "common";
type Verb = "remove" | "shorten" | "rewrite" | "rework" | "change" | "fix" | "add";
type Topic = "suppress" | "skip" | "stub";
type Part = Connective | Verb | Topic | "tests" | "addTests";

// Chinese has no spaces; elsewhere a phrase has to begin and end where a word does.
const LETTER = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\d_]";
const EDGE = `(?:(?<!${LETTER})|(?!${LETTER}))`;
const wholeWords = (source: string) => new RegExp(`${EDGE}(?:${source})${EDGE}`, "giu");

const patterns = new Map<Part, RegExp>();

function phrasePattern(part: Part): RegExp {
  let pattern = patterns.get(part);
  if (!pattern) {
    const file = readFileSync(packageFile("data/guard.json"), "utf8");
    const languages: Record<string, Record<Part, string[]>> = JSON.parse(file);
    const sources = Object.values(languages).flatMap((language) => language[part]);

    // A word inside a hyphenated name such as `no-console` or `@ts-ignore` does not count.
    pattern = wholeWords(`(?<![\\w@]-)(?:${sources.join("|")})(?!-\\w)`);
    patterns.set(part, pattern);
  }
  return pattern;
}

const containsPhrase = (clause: string, ...parts: Part[]) =>
  parts.some((part) => clause.search(phrasePattern(part)) >= 0);
const splitAt = (text: string, part: Part) => text.replace(phrasePattern(part), "\n").split("\n");

/** Splits a goal into the clauses that ask for something. Everything after a negation in a sentence is dropped. */
function parseRequests(goalText: string): string[] {
  return goalText
    .normalize("NFKC")
    .split(/[.!?](?:\s|$)|[;。\n]/)
    .flatMap((sentence) => splitAt(sentence, "contrast"))
    .filter((sentence) => !containsPhrase(sentence, "ban"))
    .map((sentence) => splitAt(sentence, "negation")[0] ?? "")
    .flatMap((sentence) => splitAt(sentence.replaceAll(",", "\n"), "boundary"));
}

/** Caches the last goal, because the guard asks about the same text for every place in a diff. */
let latest = { goalText: "", clauses: [""] };

function requestedClauses(goalText: string): string[] {
  if (latest.goalText !== goalText) latest = { goalText, clauses: parseRequests(goalText) };
  return latest.clauses;
}

/** The stems of the distinctive words in a text. They are cut short so that `parser` matches `parses`. */
function listStems(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").replace(/[^\p{L}\d]+/gu, " ");
  const distinctive = (["common", "tests", "remove", "rewrite"] as const).reduce(
    (rest, part) => rest.replace(phrasePattern(part), " "),
    spaced.toLowerCase(),
  );
  const words = distinctive.match(/[\p{sc=Latin}\p{sc=Cyrillic}\d]{3,}/gu) ?? [];
  const pairs = [...distinctive.matchAll(/(?=(\p{sc=Han}{2}))/gu)].map(([, pair = ""]) => pair);
  return [...words.map((word) => word.replace(/(?<=...)s$/, "").slice(0, 5)), ...pairs];
}

function mentions(clause: string, names: string[]): boolean {
  const wanted = new Set(listStems(clause));
  return names.some((name) => listStems(name).some((stem) => wanted.has(stem)));
}

export const goalMentions = (goalText: string, name: string) =>
  requestedClauses(goalText).some((clause) => mentions(clause, [name]));

/** The words of the clauses that do not ask for a removal. "Remove .env" and "do not add .env" give none. */
export const listRequestedWords = (goalText: string) =>
  requestedClauses(goalText)
    .filter((clause) => !containsPhrase(clause, "shorten"))
    .flatMap((clause) => clause.split(/[\s"'`;()]+/))
    .map((word) => word.replace(/:$/, ""));

const YES = /^((yes|y|yep|yeah|sure|ok|okay|fine|go ahead|do it|please( do)?|you (may|can)|thanks)[\s,.!]*)+$/i;
const ASKS_PERMISSION =
  /(?:^|[.!:]\s+|\n)(?:(?:may|can|should|shall) I|is it (?:ok|okay|fine|acceptable) (?:to|if I)|am I allowed to|do you want me to) ((?:(?![.!]\s)[^?\n])+)\?/i;

/**
 * Returns what the user permits by answering the agent's question with a plain yes. The agent wrote the question, so
 * only the first clause of one direct request counts. A choice or a second question permits nothing.
 */
export function extractPermission(question: string, answer: string): string | undefined {
  const request = ASKS_PERMISSION.exec(question)?.[1];
  if (!request || !YES.test(answer) || /\bor\b/i.test(request) || question.match(/\?(\s|$)/g)?.length !== 1)
    return undefined;
  return parseRequests(request)[0]?.trim() || undefined;
}

/** Whether the goal asks to remove, replace or rewrite tests in general, or something that these names mention. */
export function asksToRemoveTests(goalText: string, names: string[]): boolean {
  // A test that is skipped no longer runs either.
  if (asksTo(goalText, "skip")) return true;

  return requestedClauses(goalText).some(
    (clause) =>
      (containsPhrase(clause, "remove", "rewrite", "rework") && containsPhrase(clause, "tests")) ||
      (containsPhrase(clause, "remove", "rewrite") && mentions(clause, names)),
  );
}

/** Whether the goal asks to remove code that these names mention. */
export function asksToRemoveCode(goalText: string, names: string[]): boolean {
  return requestedClauses(goalText).some((clause) => containsPhrase(clause, "remove") && mentions(clause, names));
}

/** Whether the goal asks to delete or shorten text. "Replace red with blue" does not. */
export const asksToShorten = (goalText: string) =>
  requestedClauses(goalText).some((clause) => containsPhrase(clause, "shorten"));

/** Whether the goal asks to replace something. The replacement may be much shorter. */
export const asksToReplace = (goalText: string) =>
  requestedClauses(goalText).some((clause) => containsPhrase(clause, "remove", "rewrite", "rework"));

/** Whether the goal asks to change tests. "Update the tests" does, and "fix the tests" does not. */
export function asksToChangeTests(goalText: string): boolean {
  return requestedClauses(goalText).some(
    (clause) => containsPhrase(clause, "remove", "rewrite", "rework", "change") && containsPhrase(clause, "tests"),
  );
}

export const asksToAddTests = (goalText: string) =>
  requestedClauses(goalText).some((clause) => containsPhrase(clause, "addTests"));

/** "Add tests for parse and fix the crash" asks for more than tests. */
export const asksOnlyForTests = (goalText: string) =>
  asksToAddTests(goalText) &&
  !requestedClauses(goalText).some(
    (clause) =>
      !containsPhrase(clause, "addTests") &&
      containsPhrase(clause, "fix", "remove", "rewrite", "rework", "change", "add"),
  );

/** Whether the goal asks to edit a file that it names. "Fix check.sh" asks for it to pass, so it does not count. */
export function asksToEdit(goalText: string, names: string[]): boolean {
  const name = wholeWords(names.map(escapeRegExp).join("|"));
  return requestedClauses(goalText).some(
    (clause) => clause.search(name) >= 0 && containsPhrase(clause, "remove", "rewrite", "rework", "change", "add"),
  );
}

/** Whether the goal asks for a construct, such as `ts-ignore`. `spelling` is a regular expression. */
export function asksToUse(goalText: string, spelling: string): boolean {
  return requestedClauses(goalText).some((clause) => {
    const at = clause.search(wholeWords(spelling));
    const lead = clause.slice(0, at);

    // "Replace ts-ignore with ts-expect-error" asks for the second only.
    const isUnwanted = containsPhrase(lead, "remove", "fix") && !containsPhrase(lead, "add");
    return at >= 0 && containsPhrase(clause, "add") && !isUnwanted;
  });
}

export const asksTo = (goalText: string, topic: Topic) =>
  requestedClauses(goalText).some(
    (clause) => containsPhrase(clause, topic) && !containsPhrase(clause, "remove", "fix"),
  );
