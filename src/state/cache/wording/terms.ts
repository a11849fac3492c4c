import { isIn, type Language, type Rule } from "./languages.ts";
import type { Phrase } from "./phrases.ts";

/** The meaning is concepts by name, or the text behind "=". A name has to be spelled as it is. */
export type Term = Phrase & { meaning: string; isName: boolean; followsArticle: boolean };

export const rewritten = (text: string, rules: Rule[]) =>
  rules.reduce((result, rule) => result.replace(rule.pattern, rule.replacement), text);

/** A longer text is a hash or the like, on which the rules would backtrack. */
const LONGEST_RESPELT = 200;

const respelt = (text: string, { spellings }: Language) =>
  text.length > LONGEST_RESPELT ? text : rewritten(text, spellings);

export function termsOf(all: Phrase[], language: Language): Term[] {
  const plain = withPlainVerbs(all, language);
  const phrases = withoutArticles(plain, language);
  const afterArticles = new Set(plain.filter((_, index) => plain[index - 1]?.kind === "articles"));

  const setsNumber = phrases.some((phrase, index) => phrases[index - 1]?.concept === "to" && isNumber(phrase));
  const respells = !setsNumber && phrases.some((phrase) => isIn(language, "RESPELLING", phrase));
  const isAboutWords = respells || contrastsSynonyms(phrases, language);

  return phrases.map((phrase, index) => {
    const named = isName(phrase, [phrases[index - 1], phrases[index + 1]], isAboutWords, language);
    const meaning = named ? verbatim(phrase.text) : meaningOf(phrase, language);
    return { ...phrase, meaning, isName: named, followsArticle: afterArticles.has(phrase) };
  });
}

function meaningOf({ text, kind, concept }: Phrase, language: Language): string {
  if (!concept) return verbatim(respelt(text, language));
  return kind === "numbers" || kind === "names" ? verbatim(concept) : concept;
}

/** An unlisted word at the head of a clause is a verb if an article follows, or by its ending where there are none. */
function withPlainVerbs(phrases: Phrase[], language: Language): Phrase[] {
  return phrases.map((phrase, index) => {
    const startsClause = index === 0 || isIn(language, "JOINT", phrases[index - 1]);
    const next = phrases[index + 1];
    if (phrase.kind || !startsClause || !isContent(next) || isIn(language, "NAMED", next)) return phrase;

    const word = index === 0 ? phrase.text.replace(/^\p{Lu}/u, (letter) => letter.toLowerCase()) : phrase.text;
    if (!/^\p{Ll}{2,}$/u.test(word)) return phrase;

    const isVerb = !language.hasArticles || next?.kind === "articles";
    const form = isVerb && language.verbForms.find(({ pattern }) => pattern.test(word));
    return { ...phrase, text: form ? rewritten(word, [form]) : word };
  });
}

/** An article stands before something; otherwise it is a name, as in "rename a to b". */
function withoutArticles(phrases: Phrase[], language: Language): Phrase[] {
  const placeComesFirst = phrases[0]?.kind === "actions" && phrases[1]?.kind === "markers";
  const placeEnd = phrases.findIndex(
    ({ kind }, index) => kind === "articles" && index > 2 && isContent(phrases[index - 1]),
  );
  const hasClause = phrases.slice(0, placeEnd).some((phrase) => isIn(language, "CONDITION", phrase));

  return phrases.flatMap((phrase, index) => {
    if (phrase.kind !== "articles" || !isContent(phrases[index + 1])) return [phrase];

    // In "add to the form a button" only the article shows where the place ends.
    const endsPlace = placeComesFirst && !hasClause && index === placeEnd;
    return endsPlace ? [{ ...phrase, kind: "markers", concept: "pause" }] : [];
  });
}

/** A goal with two words for one thing, as in "map picture to image", tells them apart. */
function contrastsSynonyms(phrases: Phrase[], language: Language): boolean {
  const things = phrases.filter(({ kind }) => !kind || kind === "nouns");
  const spellings = new Set(things.map(({ text }) => text));
  const meanings = new Set(things.map(({ text, concept }) => concept ?? verbatim(respelt(text, language))));

  return meanings.size < spellings.size;
}

/** Synonyms are different names in "the docs folder" and in "rename dir to folder". */
function isName(phrase: Phrase, neighbours: (Phrase | undefined)[], isAboutWords: boolean, language: Language) {
  if (phrase.kind === "actions" || phrase.kind === "markers") return false;
  if (phrase.kind === "numbers") return neighbours.some((other) => isIn(language, "RESPELLING", other));

  const isNamed = phrase.concept === "file" || isIn(language, "NAMED", phrase);
  if (isNamed) return isAboutWords && !neighbours.some(isContent);

  const mayBeName = phrase.kind !== "qualities" && !/^[а-яё]+$/.test(phrase.text);
  return isAboutWords || (mayBeName && neighbours.some((other) => isIn(language, "NAMED", other)));
}

const isNumber = ({ kind, text }: Phrase) => kind === "numbers" || /^\d/.test(text);

const isContent = (phrase?: Phrase) => phrase !== undefined && phrase.kind !== "markers" && phrase.kind !== "actions";

const verbatim = (text: string) => `=${JSON.stringify(text).slice(1, -1).replaceAll(" ", "\\s")}`;
