/** The words of an identifier, in lower case: `parseHTTPHeader2` has parse, http, header and 2. */
function splitIdentifier(name: string): string[] {
  return (name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|./gu) ?? []).map((word) => word.toLowerCase());
}

/**
 * Whether `written` looks like a typing mistake for `meant`. This is much stricter than the compiler, which suggests
 * `getName` for `setName`, `items` for `item` and `line2` for `line1`.
 */
export function isTypo(written: string, meant: string, isRealWord: (word: string) => boolean): boolean {
  // The first letter must match even in case, because that distinguishes a class from its instance.
  if (written === meant || written[0] !== meant[0] || Math.abs(written.length - meant.length) > 1) return false;
  if (written.toLowerCase() === meant.toLowerCase()) return written.length >= 5;

  const writtenWords = splitIdentifier(written);
  const meantWords = splitIdentifier(meant);
  if (writtenWords.length !== meantWords.length) return false;

  const pairs = writtenWords.map((word, index) => [word, meantWords[index] ?? ""] as const);
  const [pair, ...more] = pairs.filter(([word, other]) => word !== other);

  return pair !== undefined && more.length === 0 && isMistypedWord(...pair) && !isRealWord(pair[0]);
}

/**
 * Accepts one swapped, dropped or added letter, or one wrong vowel. Short words are excluded, because they are too
 * alike. So are the first and last letters, which carry prefixes, plurals and tenses.
 */
function isMistypedWord(written: string, meant: string): boolean {
  let same = 0;
  while (written[same] === meant[same]) same++;
  if (meant.length < 5 || same === 0) return false;

  const wrong = written.slice(same);
  const right = meant.slice(same);

  const swapped = wrong === `${right[1]}${right[0]}${right.slice(2)}`;
  const dropped = wrong !== "" && wrong === right.slice(1);
  const added = right !== "" && right === wrong.slice(1);
  const otherVowel = meant.length >= 8 && /^[aeiou]{2}$/.test(`${wrong[0]}${right[0]}`) && wrong.length > 2;

  return swapped || dropped || added || (otherVowel && wrong.slice(1) === right.slice(1));
}
