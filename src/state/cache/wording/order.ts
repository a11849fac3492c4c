import { isIn, type Language } from "./languages.ts";
import { areAlike, type Word } from "./words.ts";

/** Where a block stands in one of the two goals. */
type Place = { start: number; words: Word[]; before?: Word; after?: Word };
/** A run of words that both goals have. */
type Block = { a: Place; b: Place };
type Comparison = { a: Word[]; b: Word[]; language: Language };

const MOST_BLOCKS = 8;
const LONGEST_CHINESE_VERB = 2;
/** A Russian noun with such an ending may belong to the noun before it. */
const GENITIVE = /(?:ов|ев|ей|[ая])$/;

/** Whether both have the same words, and every two blocks that trade places can do so without changing roles. */
export function isRearranged(a: Word[], b: Word[], language: Language): boolean {
  const goals = { a, b, language };
  const blocks = a.length > 0 && a.length === b.length ? blocksOf(goals) : undefined;
  if (!blocks) return false;

  const splitsFocus = ({ a, b }: Block) => isIn(language, "FOCUS", a.words.at(-1)) && (a.after || b.after);
  if (blocks.some(splitsFocus)) return false;

  const listed = swappedItemsOf(blocks, goals);

  return blocks.every((left, index) =>
    blocks.slice(index + 1).every((right) => {
      const keepOrder = left.b.start < right.b.start || (listed.includes(left) && listed.includes(right));
      return keepOrder || mayCross(left, right, goals) || mayCross(right, left, goals);
    }),
  );
}

/** Covers both goals with common runs, the longest first, and gives them in the order of the first goal. */
function blocksOf({ a, b, language }: Comparison): Block[] | undefined {
  let pairs = a.flatMap((word, inA) =>
    b.flatMap((other, inB) => (areAlike(word, other, language) ? { inA, inB } : [])),
  );
  const blocks: Block[] = [];

  while (pairs.length > 0 && blocks.length < MOST_BLOCKS) {
    const lengths = new Map<string, number>();
    let best = { inA: 0, inB: 0, length: 0 };

    for (const { inA, inB } of pairs) {
      const isJoined = continues(a, inA, b[inB] as Word, language) && continues(b, inB, a[inA] as Word, language);
      const length = 1 + (isJoined ? (lengths.get(`${inA - 1} ${inB - 1}`) ?? 0) : 0);
      lengths.set(`${inA} ${inB}`, length);
      if (length > best.length) best = { inA: inA - length + 1, inB: inB - length + 1, length };
    }

    const isTaken = (index: number, start: number) => index >= start && index < start + best.length;
    pairs = pairs.filter(({ inA, inB }) => !isTaken(inA, best.inA) && !isTaken(inB, best.inB));
    blocks.push({ a: placeOf(a, best.inA, best.length), b: placeOf(b, best.inB, best.length) });
  }

  const isCovered = blocks.flatMap((block) => block.a.words).length === a.length;
  return isCovered ? blocks.sort((left, right) => left.a.start - right.a.start) : undefined;
}

/** A comma that only one goal has ends a block, so "no, delete it" splits the negation from its verb. */
function continues(words: Word[], index: number, twin: Word, language: Language): boolean {
  const [previous, word] = [words[index - 1], words[index]];
  if (isIn(language, "FOCUS", previous)) return word?.followsPause === twin.followsPause;

  // An "and" whose items were swapped must not stick to a word that both items have.
  const isRepeated = (other?: Word) => words.filter(({ meaning }) => meaning === other?.meaning).length > 1;
  return !(joinsItems(word) && isRepeated(previous)) && !(joinsItems(previous) && isRepeated(word));
}

const placeOf = (words: Word[], start: number, length: number): Place => ({
  start,
  words: words.slice(start, start + length),
  before: words[start - 1],
  after: words[start + length],
});

/** 并 joins steps, not things. */
const joinsItems = (word?: Word) => (word?.meaning === "and" || word?.meaning === "or") && !word.text.includes("并");

/** The three blocks of "X and Y" against "Y and X", if these are things and nothing makes their order count. */
function swappedItemsOf(blocks: Block[], { a, language }: Comparison): Block[] {
  if (a.filter(joinsItems).length !== 1) return [];

  const at = blocks.findIndex((block) => block.a.words.length === 1 && joinsItems(block.a.words[0]));
  const [first, joint, second] = [blocks[at - 1], blocks[at], blocks[at + 1]];
  if (!first || !joint || !second) return [];
  if (second.b.after !== joint.b.words[0] || first.b.before !== joint.b.words[0]) return [];

  const isThing = ({ kind, meaning, text }: Word) =>
    (kind !== "markers" || meaning === "of" || !language.hasArticles) &&
    (kind === "nouns" || !language.senses.get(text)?.some((sense) => sense.kind === "actions"));
  const areThings = [...first.a.words, ...second.a.words].every(isThing);
  const { before } = first.a;
  const { after } = second.a;
  const hasObject = after?.followsArticle || (before?.text === "to" && after && after.kind !== "markers");
  const isCaused = a.some((word) => isIn(language, "CAUSING", word)) && !isIn(language, "PREPOSITION", before);
  const opensClause = first.a.words[0]?.mayBeVerb || second.b.words[0]?.mayBeVerb;
  const mayBeSteps = isCaused || opensClause || (hasObject && !after?.followsPause);
  const isOrdered = a.some((word) => isIn(language, "ORDERING", word));

  return areThings && !mayBeSteps && !isOrdered ? [first, joint, second] : [];
}

function mayCross(moved: Block, other: Block, goals: Comparison): boolean {
  const { language } = goals;
  const crossed = other.a.words;
  if (crossed.some((word) => isIn(language, "BARRIER", word)) || holdsSecondClause(other, goals)) return false;

  return isFreeVerb(moved, other, language) || isAdverb(moved, language) || isMarkedPhrase(moved, other, goals);
}

/** A phrase that passes into another clause says something about another verb. */
function holdsSecondClause(block: Block, { a, b, language }: Comparison): boolean {
  const startsClause = (place: Place, words: Word[]) =>
    place.words.some((word, index) => {
      const [next, afterNext] = words.slice(place.start + index + 1);
      const isVerbNext = next?.kind === "actions" || afterNext?.followsArticle || isIn(language, "FOCUS", next);
      if (word.meaning === "and" || word.meaning === "or") return !joinsItems(word) || isVerbNext;
      return index > 0 && word.followsPause && word.kind === "actions";
    });

  return startsClause(block.a, a) || startsClause(block.b, b);
}

/** Russian puts its verb anywhere, and Chinese behind an object that 把 marks. */
function isFreeVerb(moved: Block, other: Block, language: Language): boolean {
  const { words } = moved.a;
  if (!language.verbMayComeLate || words.length > LONGEST_CHINESE_VERB) return false;
  if (words.some(({ kind }) => kind === "markers")) return false;

  if (/^\p{sc=Han}/u.test(words[0]?.text ?? "")) {
    const [late, early] = other.a.start < moved.a.start ? (["a", "b"] as const) : (["b", "a"] as const);
    const isMarked = (side: "a" | "b") => [other, moved].map((block) => block[side].words[0]?.isObject);
    return isMarked(late)[0] === true && !isMarked(early).includes(true);
  }

  const isVerb = words[0]?.kind === "actions" || /^[а-я]{3,}(?:[аяу]й(?:те)?|[аяие]ть)$/.test(words[0]?.plain ?? "");
  return words.length === 1 && isVerb && !other.a.words.some(({ kind }) => kind === "actions");
}

/** Before a participle it belongs to that: "delete automatically generated files". */
function isAdverb({ a, b }: Block, language: Language): boolean {
  const [word] = a.words;
  const isListed = isIn(language, "ADVERB", word) || /^\p{L}{4,}(?:[^p]ly|mente|чески)$/u.test(word?.text ?? "");
  const standsApart = ({ before, after }: Place) =>
    !before ||
    !after ||
    after.startsPhrase ||
    after.kind === "markers" ||
    after.kind === "actions" ||
    isRussianNoun(after);

  return a.words.length === 1 && isListed && standsApart(a) && standsApart(b);
}

/** A Russian noun, as opposed to an adjective or a participle. */
const isRussianNoun = ({ text }: Word) => /^[а-яё]+$/.test(text) && !/(?:[ыи][ехйм]|ую|ая|о[ей]|ого)$/.test(text);

/** A whole phrase that carries its own role: "in a.ts", "when it fails", "上传失败时". */
function isMarkedPhrase(moved: Block, other: Block, goals: Comparison): boolean {
  const { language } = goals;
  const places = [moved.a, moved.b];
  const marker = markerOf(moved, language);
  const crossed = other.a.words;
  if (!marker || !isWhole(moved, marker, goals)) return false;

  const holds = (name: string, words: Word[]) => words.some((word) => isIn(language, name, word));
  const isTiming = isIn(language, "TIMING", marker);
  if (isTiming && holds("TIMING", crossed)) return false;
  if (marker.meaning === "if" && holds("ASKING", [...crossed, ...other.b.words])) return false;

  // "Delete the logs from Monday" picks which logs, and "from Monday, delete the logs" does not.
  const isVague = moved.a.words.length <= 2 && !moved.a.words.some(({ text }) => /[^\p{L} ]/u.test(text));
  const picks = ["with", "without"].includes(marker.meaning) || (isVague && isIn(language, "PICKING", marker));
  if (picks && holds("DESTRUCTIVE", crossed)) return false;

  const passesAll = places.some(({ before }) => !before) && places.some(({ after }) => !after);
  if (crossed.some(({ meaning }) => meaning === marker.meaning) && !passesAll) return false;

  // Between two nouns, a phrase would describe now one and now the other.
  const isDetached = ({ before, words }: Place) => !before || before.mayBeVerb || words[0]?.followsPause;
  const isRoute = [marker, crossed[0]].every((word) => isIn(language, "ROUTE", word));
  return isTiming || isRoute || places.some(isDetached);
}

const isCode = ({ a }: Block) => /[./_]/.test(a.words.at(-1)?.text ?? "");

function markerOf({ a, b }: Block, language: Language): Word | undefined {
  const words = a.words.slice(a.words[0]?.meaning === "only" ? 1 : 0);
  const [first, last] = [words[0], words.at(-1)];
  if (words.length < 2 || words.some((word) => word.meaning === "then")) return undefined;

  if (/\p{sc=Han}/u.test(last?.text ?? "") && isIn(language, "POSTPOSITION", last)) return last;
  if (isIn(language, "TIMING", first) || isIn(language, "PREPOSITION", first)) return first;

  // Whatever a comma sets off before the verb in only one goal is a circumstance: "24 hours before, send".
  const isSetOff = (front: Place, back: Place) =>
    !front.before && front.after?.followsPause && !back.after && !back.words[0]?.followsPause;
  const isCircumstance = first?.kind !== "actions" && (isSetOff(a, b) || isSetOff(b, a));
  return isCircumstance ? (words.find((word) => isIn(language, "TIMING", word)) ?? first) : undefined;
}

/** Whether the phrase leaves none of its words behind, in either goal. */
function isWhole(moved: Block, marker: Word, { a, b, language }: Comparison): boolean {
  const isPostposed = marker === moved.a.words.at(-1);
  const isClause = isIn(language, "TIMING", marker);

  const isBounded = ({ before, words, after }: Place, otherGoal: Word[]) => {
    if (isPostposed) return words[0]?.startsPhrase || (!isClause && before?.kind === "actions");
    if (
      !after ||
      after.followsPause ||
      after.isObject ||
      (!before && areAlike(after, otherGoal[0] as Word, language))
    ) {
      return true;
    }

    if (isClause && words.length > 3) return false;
    if (after.kind === "markers") return after.meaning !== "of" && !joinsItems(after) && after.meaning !== "that";
    if (after.kind === "actions" || after.startsPhrase || isCode(moved)) return true;
    return !language.hasArticles && !GENITIVE.test(after.text);
  };

  return Boolean(isBounded(moved.a, b) && isBounded(moved.b, a));
}
