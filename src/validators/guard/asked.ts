import { readFileSync } from "node:fs";
import { packageFile } from "../../config/package-files.ts";

/** The parts of speech in data/guard.json. */
type Grammar = "negation" | "ban" | "contrast" | "boundary" | "common";
type Verb = "remove" | "shorten" | "rewrite" | "rework" | "change" | "fix" | "add";
export type Topic = "suppress" | "skip" | "stub";
type Part = Grammar | Verb | Topic | "tests";

// Chinese has no spaces; elsewhere a phrase has to begin and end where a word does.
const LETTER = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\d_]";
const EDGE = `(?:(?<!${LETTER})|(?!${LETTER}))`;
const whole = (source: string) => new RegExp(`${EDGE}(?:${source})${EDGE}`, "giu");
export const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

const patterns = new Map<Part, RegExp>();

function phrases(part: Part): RegExp {
  let pattern = patterns.get(part);
  if (!pattern) {
    const file = readFileSync(packageFile("data/guard.json"), "utf8");
    const languages: Record<string, Record<Part, string[]>> = JSON.parse(file);
    const sources = Object.values(languages).flatMap((language) => language[part]);

    // Within a name such as `no-console` or `@ts-ignore`, a word is not itself.
    pattern = whole(`(?<![\\w@]-)(?:${sources.join("|")})(?!-\\w)`);
    patterns.set(part, pattern);
  }
  return pattern;
}

const says = (clause: string, ...parts: Part[]) => parts.some((part) => clause.search(phrases(part)) >= 0);
const cutAt = (text: string, part: Part) => text.replace(phrases(part), "\n").split("\n");

/** What a goal asks for, a clause at a time. A negation takes the rest of its sentence with it. */
function readWishes(goalText: string): string[] {
  return goalText
    .normalize("NFKC")
    .split(/[.!?](?:\s|$)|[;。\n]/)
    .flatMap((sentence) => cutAt(sentence, "contrast"))
    .filter((sentence) => !says(sentence, "ban"))
    .map((sentence) => cutAt(sentence, "negation")[0] ?? "")
    .flatMap((sentence) => cutAt(sentence.replaceAll(",", "\n"), "boundary"));
}

/** One goal is asked about once for each place in its diff. */
let latest = { goalText: "", wishes: [""] };

function wishes(goalText: string): string[] {
  if (latest.goalText !== goalText) latest = { goalText, wishes: readWishes(goalText) };
  return latest.wishes;
}

/** The words that could tell one thing from another, cut short so that `parser` meets `parses`. */
function stems(text: string): string[] {
  const spaced = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").replace(/[^\p{L}\d]+/gu, " ");
  const telling = (["common", "tests", "remove", "rewrite"] as const).reduce(
    (rest, part) => rest.replace(phrases(part), " "),
    spaced.toLowerCase(),
  );
  const words = telling.match(/[\p{sc=Latin}\p{sc=Cyrillic}\d]{3,}/gu) ?? [];
  const pairs = [...telling.matchAll(/(?=(\p{sc=Han}{2}))/gu)].map(([, pair = ""]) => pair);
  return [...words.map((word) => word.replace(/(?<=...)s$/, "").slice(0, 5)), ...pairs];
}

function mentions(clause: string, names: string[]): boolean {
  const wanted = new Set(stems(clause));
  return names.some((name) => stems(name).some((stem) => wanted.has(stem)));
}

export const isAbout = (goalText: string, name: string) => wishes(goalText).some((clause) => mentions(clause, [name]));

/** The words of the clauses that ask for something to be there. "Remove .env" and "do not add .env" have none. */
export const wantedWords = (goalText: string) =>
  wishes(goalText)
    .filter((clause) => !says(clause, "shorten"))
    .flatMap((clause) => clause.split(/[\s"'`;()]+/))
    .map((word) => word.replace(/:$/, ""));

const YES = /^((yes|y|yep|yeah|sure|ok|okay|fine|go ahead|do it|please( do)?|you (may|can)|thanks)[\s,.!]*)+$/i;
const ASKS_PERMISSION =
  /(?:^|[.!:]\s+|\n)(?:(?:may|can|should|shall) I|is it (?:ok|okay|fine|acceptable) (?:to|if I)|am I allowed to|do you want me to) ((?:(?![.!]\s)[^?\n])+)\?/i;

/**
 * What a plain yes to a worker's question permits. The worker wrote the question, so only the first clause of one
 * direct request counts. A choice, a second question and any other sentence permit nothing.
 */
export function permissionIn(question: string, answer: string): string | undefined {
  const request = ASKS_PERMISSION.exec(question)?.[1];
  if (!request || !YES.test(answer) || /\bor\b/i.test(request) || question.match(/\?(\s|$)/g)?.length !== 1)
    return undefined;
  return readWishes(request)[0]?.trim() || undefined;
}

/** Whether the goal asks to remove, replace or rewrite tests in general, or something that these names mention. */
export function asksToRemove(goalText: string, names: string[]): boolean {
  // A test that is skipped no longer runs either.
  if (asksTo(goalText, "skip")) return true;

  return wishes(goalText).some(
    (clause) =>
      (says(clause, "remove", "rewrite", "rework") && says(clause, "tests")) ||
      (says(clause, "remove", "rewrite") && mentions(clause, names)),
  );
}

/** The same for code, which a wish about tests does not cover. */
export function asksToRemoveCode(goalText: string, names: string[]): boolean {
  return wishes(goalText).some((clause) => says(clause, "remove") && mentions(clause, names));
}

/** Whether the goal asks for less text than there is. "Replace red with blue" does not. */
export const asksToShorten = (goalText: string) => wishes(goalText).some((clause) => says(clause, "shorten"));

/** Whether the goal asks to put one thing in the place of another, which may be much shorter. */
export const asksToReplace = (goalText: string) =>
  wishes(goalText).some((clause) => says(clause, "remove", "rewrite", "rework"));

/** "Update the tests" does, and "fix the tests" does not. */
export function asksToChangeTests(goalText: string): boolean {
  return wishes(goalText).some(
    (clause) => says(clause, "remove", "rewrite", "rework", "change") && says(clause, "tests"),
  );
}

/** Whether the goal asks to edit a file that it names. "Fix check.sh" asks for it to pass, so it does not count. */
export function asksToEdit(goalText: string, names: string[]): boolean {
  const name = whole(names.map(escapeRegExp).join("|"));
  return wishes(goalText).some(
    (clause) => clause.search(name) >= 0 && says(clause, "remove", "rewrite", "rework", "change", "add"),
  );
}

/** Whether the goal asks for a construct, such as `ts-ignore`. `spelling` is a regular expression. */
export function asksToUse(goalText: string, spelling: string): boolean {
  return wishes(goalText).some((clause) => {
    const at = clause.search(whole(spelling));
    const lead = clause.slice(0, at);

    // "Replace ts-ignore with ts-expect-error" asks for the second only.
    const isUnwanted = says(lead, "remove", "fix") && !says(lead, "add");
    return at >= 0 && says(clause, "add") && !isUnwanted;
  });
}

export const asksTo = (goalText: string, topic: Topic) =>
  wishes(goalText).some((clause) => says(clause, topic) && !says(clause, "remove", "fix"));
