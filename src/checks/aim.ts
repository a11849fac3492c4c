import { readFileSync } from "node:fs";
import { packageFile } from "../base/package-files.ts";
import { isWithin } from "../base/paths.ts";
import { CHECK_KINDS, type CheckKind } from "./check.ts";

export interface Aim {
  kinds: CheckKind[];
  scope: string[];
}

/** One wording of a category such as "fix" or "typecheck". data/aims.json lists them for each human language. */
interface Phrase {
  part: string;
  pattern: RegExp;
}

const MAX_AIM_LENGTH = 300;
// Chinese has no spaces; elsewhere a phrase has to end where a word does.
const WORD_END = "(?:(?<=\\p{sc=Han}|,)|(?![\\p{sc=Latin}\\p{sc=Cyrillic}\\d/._-]))";

let languages: Phrase[][] | undefined;

function loadLanguages(): Phrase[][] {
  const data: Record<string, Record<string, string[]>> = JSON.parse(
    readFileSync(packageFile("data/aims.json"), "utf8"),
  );
  return Object.values(data).map((language) =>
    Object.entries(language).flatMap(([part, sources]) =>
      sources.map((source) => ({ part, pattern: new RegExp(`(?:${source})${WORD_END}`, "iuy") })),
    ),
  );
}

/**
 * Finds the checks that a goal aims at, if it says no more than "fix type errors in src/api". Every word must be
 * recognised, so a goal that only mentions tests or types aims at nothing.
 */
export function parseAim(text: string, paths: string[]): Aim | null {
  if (text.length > MAX_AIM_LENGTH) return null;

  const normalised = text
    .normalize("NFKC")
    .replace(/[`"“”«»¡]|^#+ /g, "")
    .replace(/\s+/g, " ")
    .replace(/[.!。 ]+$/, "")
    .trim();

  languages ??= loadLanguages();
  for (const phrases of languages) {
    const aim = interpretWords(splitIntoWords(normalised, phrases, paths));
    if (aim) return aim;
  }
  return null;
}

interface Word {
  part: string;
  text: string;
}

function splitIntoWords(text: string, phrases: Phrase[], paths: string[]): Word[] {
  const words: Word[] = [];

  for (let at = 0; at < text.length; ) {
    const matches = phrases.map(({ part, pattern }) => {
      pattern.lastIndex = at;
      return { part, text: pattern.exec(text)?.[0] ?? "" };
    });
    const [phrase] = matches.filter((match) => match.text).sort((a, b) => b.text.length - a.text.length);

    const name = /^[\w@./-]+/.exec(text.slice(at))?.[0] ?? "";
    const isPath = paths.some((path) => isWithin(path, normalisePath(name)));
    const followsIn = words.findLast(({ part }) => part !== "filler")?.part === "in";
    const word = isPath && (followsIn || !phrase) ? { part: "path", text: name } : phrase;
    if (!word) return [];

    words.push(word);
    at += word.text.length;
    if (text[at] === " ") at++;
  }
  return words;
}

const normalisePath = (name: string) => name.replace(/^\.\//, "").replace(/\/$/, "");

function interpretWords(words: Word[]): Aim | null {
  const parts = words.map(({ part }) => part).filter((part) => part !== "filler");
  const isKind = (part: string) => CHECK_KINDS.some((kind) => kind === part);
  const has = (part: string) => parts.includes(part);

  const asksToPass = has("pass") || (!has("make") && (has("fix") || (has("remove") && has("problem"))));
  // "Type errors in tests" is about one check, and "types and tests" about two.
  const subjects = parts.filter((part) => isKind(part) || part === "and");
  const isAmbiguous = subjects.some(
    (part, index) => isKind(part) && isKind(subjects[index + 1] ?? "") && part !== subjects[index + 1],
  );
  const hasLoosePath = has("path") !== has("in");

  const kinds = CHECK_KINDS.filter(has);
  if (!asksToPass || isAmbiguous || hasLoosePath || !kinds.length) return null;
  return { kinds, scope: words.filter(({ part }) => part === "path").map(({ text }) => normalisePath(text)) };
}
