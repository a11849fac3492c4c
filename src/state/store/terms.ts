import { stemmer as stemEnglish } from "@orama/stemmers/english";
import { stemmer as stemRussian } from "@orama/stemmers/russian";

const STOP_WORDS = new Set(
  `a an the and or but if then so of in on at to for from by with into as is are was were be been do does did have has
   it its this that these those there i me my we us our you your can could would should will must s t not no all any
   some when which what how please fix fixes fixed fixing make makes use uses used using need needs want let just
   и а но или в во на с со к по из у о об от до для за не что чтобы как это этот эти все бы же ли я мы мне нам
   пожалуйста нужно надо исправь исправьте исправить почини починить сделай сделать используй использовать
   el la los las un una unos unas de del al en y o que por para con se es lo su sus este esta favor
   arregla arreglar corrige corregir haz hacer usa usar`.split(/\s+/),
);
const CHINESE_STOP_WORDS = /请(?!求)|帮我|一下|修复|使用|[的了吗呢吧把]/g;

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}ー";
const RUNS = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}])+`, "gu");
const CAMEL_HUMP = /(?<=\p{Ll}\d?\d?)(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}(?!s\b)\p{Ll})/u;

/** The stemmers are slow on long words, and anything longer than this is probably a hash. */
const MAX_STEMMED_LENGTH = 40;

/**
 * The search terms of a text, in order. Each has only letters and digits, so none can be read as FTS5 syntax. Words are
 * stemmed, and scripts without spaces are split into pairs of characters. The tombstones of forgotten learnings store
 * digests of these terms, so a change here would stop them from matching.
 */
export function extractTerms(text: string): string[] {
  // Combining marks are not letters, and would otherwise cut a Hindi word into pieces.
  const runs = text.normalize("NFKC").replace(/\p{M}/gu, "").matchAll(RUNS);

  return [...runs].flatMap(([run, unspaced]) => (unspaced ? toBigrams(run) : toStems(run)));
}

/** The Jaccard similarity of two lists of terms, from 0 to 1. */
export function termOverlap(a: string[], b: string[]): number {
  const others = new Set(b);
  const shared = new Set(a.filter((term) => others.has(term))).size;

  return shared && shared / new Set([...a, ...b]).size;
}

function toBigrams(run: string): string[] {
  return run.split(CHINESE_STOP_WORDS).flatMap((phrase) => {
    const letters = phrase.match(/[\p{L}\p{N}]/gu) ?? [];
    return letters.length === 1 ? letters : letters.slice(1).map((letter, index) => letters[index] + letter);
  });
}

function toStems(run: string): string[] {
  return run
    .split(CAMEL_HUMP)
    .map((word) => word.toLowerCase().replace(/\p{M}/gu, "").replaceAll("ё", "е"))
    .filter((word) => !STOP_WORDS.has(word))
    .map(stem);
}

function stem(word: string): string {
  if (word.length > MAX_STEMMED_LENGTH) return word;
  if (/^[a-z]+$/.test(word)) return stemEnglish(word);
  return /^[а-я]+$/.test(word) ? stemRussian(word) : word;
}
