// A trigger is an error code, path or command that causes a learning to be recalled.
// A cue is the index key of a trigger or a tag.
import type { Learning } from "./learning.ts";

const CODE =
  /\b(?:[A-Z]{1,6}-?\d{3,5}|ERR_[A-Z_]+|E(?:ACCES|ADDRINUSE|CONN[A-Z]+|NOENT|PERM|RESOLVE)|[A-Z]\w+(?:Error|Exception))\b/g;
const PATH = /[\w.@-]+(?:\/[\w.@-]*)+|\b[\w-]{2,}(?:\.[a-z]\w*)+/g;
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}])+/gu;
const WORD_CHARACTER = /[\p{sc=Latin}\p{sc=Cyrillic}\p{N}_-]/u;

/** A trigger's cue is its first words, up to this many. */
const CUE_WORDS = 4;

export const normalizeForMatching = (text: string) => text.normalize("NFKC").toLowerCase().replaceAll("\\", "/");

/** A learning's own triggers, plus the error codes and paths in its text, normalized for `containsTrigger`. */
export function listTriggers({ text, triggers }: Pick<Learning, "text" | "triggers">): string[] {
  const paths = (text.match(PATH) ?? []).filter((path) => path !== "and/or");
  const bare = [...triggers, ...(text.match(CODE) ?? []), ...paths].map((trigger) =>
    normalizeForMatching(trigger)
      .replace(/^(\.\/|[*/]+)/, "")
      .replace(/[*.]+$/, ""),
  );
  return [...new Set(bare)].filter(Boolean);
}

/** Matches whole words only: `src/bill` is in `src/bill/tax.ts`, but not in `src/billing`. */
export function containsTrigger(text: string, trigger: string): boolean {
  const continuesWord = (inner = "", outer = "") => WORD_CHARACTER.test(inner) && WORD_CHARACTER.test(outer);

  for (let at = text.indexOf(trigger); at >= 0; at = text.indexOf(trigger, at + 1))
    if (!continuesWord(trigger[0], text[at - 1]) && !continuesWord(trigger.at(-1), text[at + trigger.length]))
      return true;
  return false;
}

export const toTriggerCue = (trigger: string) => (trigger.match(WORD) ?? []).slice(0, CUE_WORDS).join(" ");

export const toTagCue = (tag: string) => `#${tag}`;

/** The cue of every trigger that could occur in this text. */
export function listCues(text: string): Set<string> {
  const cues = new Set<string>();
  let endingHere: string[] = [];
  for (const word of text.match(WORD) ?? []) {
    endingHere = [word, ...endingHere.slice(0, CUE_WORDS - 1).map((cue) => `${cue} ${word}`)];
    for (const cue of endingHere) cues.add(cue);
  }
  return cues;
}
