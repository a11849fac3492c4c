import { isIn, type Language } from "./languages.ts";
import { phrasesOf } from "./phrases.ts";
import type { Piece } from "./pieces.ts";
import { rewritten, type Term, termsOf } from "./terms.ts";

/** A term with what its place says about it. Pauses and Chinese function words survive only as these marks. */
export type Word = Term & {
  /** Lower case, and only for a word that may be inflected. */
  plain?: string;
  startsPhrase: boolean;
  followsPause: boolean;
  /** Marked by 把, so it may stand before its verb. */
  isObject: boolean;
  mayBeVerb: boolean;
  keepsNumber: boolean;
};

/** With so few words, each ending may be what tells two goals apart. */
const FEWEST_WORDS_INFLECTED = 4;
const SHORTEST_STEM = 3;
const HAN = /\p{sc=Han}/u;
/** After 下 these make "next" or "lower" of what would soften the verb. */
const NEXT_OR_LOWER = /^[一个面月周半年季次期游级层方边侧部标划限线单架载拉发午页行\d]/;

export function wordsOf(pieces: Piece[], language: Language): Word[] {
  const isChinese = pieces.some(({ text, key }) => key && HAN.test(text));
  const terms = termsOf(phrasesOf(pieces, language, isChinese), language);

  const isShort = terms.filter(({ concept }) => concept !== "pause").length < FEWEST_WORDS_INFLECTED;
  const keepsNumber = terms.some((term) => ["DESTRUCTIVE", "SINGLING"].some((name) => isIn(language, name, term)));
  const firstMarker = terms.findIndex(({ kind }, index) => index > 0 && kind === "markers");
  const unmarked = firstMarker < 0 ? terms.length : firstMarker;
  const exactUntil = isIn(language, "EXACT", terms[0]) ? unmarked : 0;

  return terms.flatMap((term, index) => {
    if (term.concept === "pause" || isSilent(terms, index, keepsNumber, language)) return [];

    const previous = terms[index - 1];
    const isListed = previous?.concept === "and" && language.hasArticles && !terms[index + 1]?.followsArticle;
    const isHead = !previous || isIn(language, "JOINT", previous) || ["is", "that"].includes(previous.meaning);

    return {
      ...term,
      plain: isShort || term.isName ? undefined : plainOf(term, index === 0, language),
      startsPhrase: !previous || term.followsArticle || ["pause", "at", "take"].includes(previous.meaning),
      followsPause: previous?.concept === "pause",
      isObject: previous?.concept === "take",
      mayBeVerb: term.kind === "actions" || (isHead && !isListed && !term.followsArticle && term.kind !== "markers"),
      keepsNumber: keepsNumber || index < exactUntil,
    };
  });
}

/** Chinese words that add nothing where they stand: 把, 在 before 里 or 时, measure words and complements. */
function isSilent(terms: Term[], index: number, keepsNumber: boolean, language: Language): boolean {
  const { text, concept } = terms[index] as Term;
  const previous = terms[index - 1];
  const followsVerb = index === 2 || previous?.kind === "actions" || isIn(language, "VERBAL", previous);
  const next = terms[index + 1];
  if (!HAN.test(text)) return false;

  if (concept === "take" || text === "了") return true;
  if (concept === "one" || concept === "piece") return !keepsNumber && previous?.kind !== "numbers";
  if (text === "在" || text === "当")
    return terms.slice(index + 2).some((term) => isIn(language, "POSTPOSITION", term));
  if (text === "下") return !next || (followsVerb && !NEXT_OR_LOWER.test(next.text));
  return (text === "好" || text === "上") && !next;
}

/** Capitals mark a name in a Latin script, unless they open the goal or spell an abbreviation. */
function plainOf({ text, kind }: Term, isFirst: boolean, language: Language): string | undefined {
  if (kind === "markers" || kind === "numbers" || kind === "names") return undefined;

  const mayBeCapital = isFirst || !language.hasArticles;
  const isPlain = /^(?:[\p{Ll} -]+|\p{Lu}{2,5}s?)$/u.test(text) || (mayBeCapital && /^\p{Lu}[\p{Ll} -]+$/u.test(text));
  return isPlain ? rewritten(text.toLowerCase(), language.spellings) : undefined;
}

/** Whether two words are synonyms or forms of one word. Only endings may differ, so a prefix always counts. */
export function areAlike(a: Word, b: Word, { inflections }: Language): boolean {
  if (a.meaning === b.meaning || a.text === b.text) return true;
  if (!a.plain || !b.plain) return false;
  if (a.plain === b.plain) return true;

  const mayChangeNumber = !a.keepsNumber && !b.keepsNumber && a.concept !== "new" && b.concept !== "new";
  const groups = [
    ...inflections.anywhere,
    ...(a.mayBeVerb && b.mayBeVerb ? inflections.verb : []),
    ...(mayChangeNumber ? inflections.number : []),
  ];
  return groups.some((endings) => differInEnding(a.plain as string, b.plain as string, endings));
}

function differInEnding(a: string, b: string, endings: string[]): boolean {
  return endings.some((ending) => {
    const stem = a.slice(0, a.length - ending.length);
    const isShared = a.endsWith(ending) && stem.length >= SHORTEST_STEM && b.startsWith(stem);
    return isShared && endings.includes(b.slice(stem.length));
  });
}
