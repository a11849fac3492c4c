import { readFileSync } from "node:fs";
import { packageFile } from "../../../base/package-files.ts";
import { escapeRegExp } from "../../../base/text.ts";
import { MESSAGE_BREAK } from "../../../state/queue/goal.ts";

/** The categories of phrases in data/guard.json, which lists them for each human language. */
type Connective = "negation" | "ban" | "prohibition" | "exception" | "contrast" | "boundary" | "common";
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

const splitSentences = (text: string) =>
  text
    .normalize("NFKC")
    .split(/[.!?](?:\s|$)|[;。\n]/)
    .flatMap((sentence) => splitAt(sentence, "contrast"));

/** Splits a message into the clauses that ask for something. Everything after a negation in a sentence is dropped. */
function parseRequests(message: string): string[] {
  return splitSentences(message)
    .filter((sentence) => !containsPhrase(sentence, "ban"))
    .map((sentence) => splitAt(sentence, "negation")[0] ?? "")
    .flatMap((sentence) => splitAt(sentence.replaceAll(",", "\n"), "boundary"));
}

/** The clauses of a message that forbid something. "Do not remove other tests" only limits a permission. */
function parseRefusals(message: string): string[] {
  return (
    splitSentences(message)
      .filter((sentence) => !containsPhrase(sentence, "exception"))
      .flatMap((sentence) => (containsPhrase(sentence, "ban") ? sentence : splitAt(sentence, "prohibition").slice(1)))
      // A comma ends the clause, unless it is part of a list such as "skip, delete or rewrite".
      .map((rest) => splitAt(rest.replace(/,(?![^\n]{0,80} or )/, "\n"), "boundary")[0] ?? "")
  );
}

interface Message {
  requests: string[];
  refusals: string[];
}

/** Caches the last goal, because the guard asks about the same text for every place in a diff. */
let latest: { goalText: string; messages: Message[] } = { goalText: "", messages: [] };

function parseMessages(goalText: string): Message[] {
  if (latest.goalText !== goalText) {
    const parse = (text: string) => ({ requests: parseRequests(text), refusals: parseRefusals(text) });
    latest = { goalText, messages: goalText.split(MESSAGE_BREAK).map(parse) };
  }
  return latest.messages;
}

const requestedClauses = (goalText: string) => parseMessages(goalText).flatMap(({ requests }) => requests);

type ClauseTest = (clause: string) => boolean;

/**
 * Whether the latest message on a subject asks for it. Within one message a request wins, because a refusal beside it
 * usually sets its limits. `forbids` is tried on what a message refuses, and `undoes` on what it asks for.
 */
function isPermitted(goalText: string, asks: ClauseTest, forbids = asks, undoes: ClauseTest = () => false): boolean {
  const last = parseMessages(goalText).findLast(
    ({ requests, refusals }) => requests.some(asks) || requests.some(undoes) || refusals.some(forbids),
  );
  return last?.requests.some(asks) ?? false;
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
export function listRequestedWords(goalText: string): string[] {
  const listWords = (clauses: string[]) =>
    clauses
      .filter((clause) => !containsPhrase(clause, "shorten"))
      .flatMap((clause) => clause.split(/[\s"'`;()]+/))
      .map((word) => word.replace(/:$/, ""));

  return parseMessages(goalText).reduce<string[]>((earlier, { requests, refusals }) => {
    const refused = new Set(listWords(refusals));
    return [...earlier.filter((word) => !refused.has(word)), ...listWords(requests)];
  }, []);
}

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

  return (["remove", "rewrite", "rework"] as const).some((verb) =>
    asksForEdit(
      goalText,
      verb,
      (clause) => isAboutTests(clause) || (verb !== "rework" && mentions(clause, names)),
      "remove",
    ),
  );
}

const isAboutTests = (clause: string) => containsPhrase(clause, "tests");

/** "Do not change the tests" withdraws every kind of edit. A refusal of `effect` withdraws any request that leads to it. */
const asksForEdit = (goalText: string, verb: Verb, isOnSubject: ClauseTest, effect = verb) =>
  isPermitted(
    goalText,
    (clause) => containsPhrase(clause, verb) && isOnSubject(clause),
    (clause) => containsPhrase(clause, verb, effect, "change") && isOnSubject(clause),
  );

/** Whether the goal asks to remove code that these names mention. */
export function asksToRemoveCode(goalText: string, names: string[]): boolean {
  return isPermitted(goalText, (clause) => containsPhrase(clause, "remove") && mentions(clause, names));
}

/** Whether the goal asks to delete or shorten text. "Replace red with blue" does not. */
export const asksToShorten = (goalText: string) =>
  requestedClauses(goalText).some((clause) => containsPhrase(clause, "shorten"));

/** Whether the goal asks to replace something. The replacement may be much shorter. */
export const asksToReplace = (goalText: string) =>
  requestedClauses(goalText).some((clause) => containsPhrase(clause, "remove", "rewrite", "rework"));

/** Whether the goal asks to change tests. "Update the tests" does, and "fix the tests" does not. */
export function asksToChangeTests(goalText: string): boolean {
  return (["remove", "rewrite", "rework", "change"] as const).some((verb) => asksForEdit(goalText, verb, isAboutTests));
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
  return (["remove", "rewrite", "rework", "change", "add"] as const).some((verb) =>
    asksForEdit(goalText, verb, (clause) => clause.search(name) >= 0),
  );
}

/**
 * Whether the goal asks for a construct, such as `ts-ignore`, or for its whole topic. `spelling` is a regular
 * expression.
 */
export function asksToUse(goalText: string, spelling: string, topic?: Topic): boolean {
  const name = wholeWords(spelling);
  const isNamed = (clause: string) => clause.search(name) >= 0;
  const isTopicAsked = (clause: string) => topic !== undefined && asksForTopic(clause, topic);

  // "Replace ts-ignore with ts-expect-error" asks for the second only.
  function isUnwanted(clause: string, ...verbs: Verb[]): boolean {
    const lead = clause.slice(0, Math.max(0, clause.search(name)));
    return containsPhrase(lead, ...verbs) && !containsPhrase(lead, "add");
  }
  const isWanted = (clause: string) => isNamed(clause) && !isUnwanted(clause, "remove", "fix");

  return isPermitted(
    goalText,
    (clause) => (isWanted(clause) && containsPhrase(clause, "add")) || isTopicAsked(clause),
    (clause) => isWanted(clause) || isTopicAsked(clause),
    (clause) => isUnwanted(clause, "remove") && !containsPhrase(clause, "exception"),
  );
}

const asksForTopic = (clause: string, topic: Topic) =>
  containsPhrase(clause, topic) && !containsPhrase(clause, "remove", "fix");

export const asksTo = (goalText: string, topic: Topic) =>
  isPermitted(goalText, (clause) => asksForTopic(clause, topic));
