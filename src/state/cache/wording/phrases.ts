import { isIn, type Kind, type Language, type Sense } from "./languages.ts";
import type { Piece } from "./pieces.ts";

export type Phrase = { text: string; length: number; kind?: Kind; concept?: string };

const FILLER: Kind[] = ["openers", "closers", "chatter"];
const LONGEST_FILLER = 24;

/** Reads the longest phrase that fits its place: "patch" is a verb at the head of a clause and a name elsewhere. */
export function phrasesOf(pieces: Piece[], language: Language, verbsAnywhere = false): Phrase[] {
  const phrases: Phrase[] = [];
  const end = endOf(pieces, language);
  const lastPause = pieces.findLastIndex(({ key }, index) => key === "," && index < end);
  let hasAction = false;

  for (let index = startOf(pieces, end, language); index < end; ) {
    const previous = phrases.at(-1);
    const startsClause = !previous || isIn(language, "JOINT", previous);
    const followsPlace = phrases[0]?.concept === "in" && index > lastPause;
    const takesAction = startsClause || (!hasAction && (language.verbMayComeLate || followsPlace));
    const endsList = previous && index === end - 1 && !language.verbMayComeLate;

    const fits = ({ kind }: Sense) => {
      if (FILLER.includes(kind)) return kind === "openers" && !previous;
      if (kind === "actions" && verbsAnywhere) return true;
      if (kind === "actions" || kind === "requests") return takesAction && !endsList;
      return kind === "names" || !previous || !pieces[index]?.isCased;
    };
    const phrase = phraseAt(pieces, index, end, language, fits);

    index += phrase.length;
    if (phrase.kind === "openers" || phrase.kind === "requests" || phrase.kind === "particles") continue;

    hasAction = phrase.kind === "actions" || (hasAction && !startsClause);
    phrases.push(phrase);
  }

  return phrases;
}

/** Where the greeting ends. Chatter such as "it would be" counts only if it leads up to an opener or the verb. */
function startOf(pieces: Piece[], end: number, language: Language): number {
  let start = 0;

  for (let index = 0; index < Math.min(end, LONGEST_FILLER); ) {
    const phrase = phraseAt(pieces, index, end, language, ({ kind }) => FILLER.includes(kind));
    const other = phraseAt(pieces, index, end, language, ({ kind }) => !FILLER.includes(kind));
    const next = phraseAt(pieces, index + 1, end, language, ({ kind }) => kind === "articles");

    const isVerb = other.kind === "actions" || (!phrase.kind && !other.kind && next.kind);
    if (isVerb || isIn(language, "LEADING", other)) start = index;
    if (!phrase.kind || other.length > phrase.length) break;

    index += phrase.length;
    if (phrase.kind === "openers") start = index;
  }

  return start;
}

/** Where the thanks and the last full stop begin. Any filler counts if it has a clause of its own. */
function endOf(pieces: Piece[], language: Language): number {
  const earliest = Math.max(1, pieces.length - LONGEST_FILLER);
  const ends = [pieces.length];
  const idle = [pieces.length];

  for (let index = pieces.length - 1; index >= earliest; index--) {
    const closer = phraseAt(pieces, index, pieces.length, language, ({ kind }) => kind === "closers");
    const filler = phraseAt(pieces, index, pieces.length, language, ({ kind }) => FILLER.includes(kind));

    const closes = closer.kind && ends.includes(index + closer.length);
    const isIdle = filler.kind && idle.includes(index + filler.length);
    if (closes || isIdle) idle.push(index);
    if (closes || (isIdle && pieces[index]?.key === ",")) ends.push(index);
  }

  return Math.min(...ends);
}

function phraseAt(pieces: Piece[], start: number, end: number, language: Language, fits: (sense: Sense) => boolean) {
  let found: Phrase = { text: pieces[start]?.text ?? "", length: 1 };

  for (let length = 1; start + length <= end; length++) {
    const run = pieces.slice(start, start + length);
    const senses = run.at(-1)?.key && language.senses.get(run.map(({ key }) => key).join(" "));
    if (!senses) break;

    const sense = senses.find(fits);
    if (sense) found = { ...sense, length, text: run.map(({ text }) => text).join(" ") };
  }

  return found;
}
