/** The words of an identifier, in lower case: `parseHTTPHeader2` has parse, http, header and 2. */
function splitIdentifier(name: string): string[] {
  return (name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|./gu) ?? []).map((word) => word.toLowerCase());
}

/**
 * Whether `written` looks like a slip of the fingers for `meant`. Far stricter than the compiler, which is happy to
 * turn `setName` into `getName`, `item` into `items` and `line1` into `line2`.
 */
export function isTypo(written: string, meant: string, isRealWord: (word: string) => boolean): boolean {
  // The first letter's case tells a class from its instance.
  if (written === meant || written[0] !== meant[0] || Math.abs(written.length - meant.length) > 1) return false;
  if (written.toLowerCase() === meant.toLowerCase()) return written.length >= 5;

  const writtenWords = splitIdentifier(written);
  const meantWords = splitIdentifier(meant);
  if (writtenWords.length !== meantWords.length) return false;

  const pairs = writtenWords.map((word, index) => [word, meantWords[index] ?? ""] as const);
  const [pair, ...more] = pairs.filter(([word, other]) => word !== other);

  return pair !== undefined && more.length === 0 && isMistypedWord(...pair) && !isRealWord(pair[0]);
}

/** Short words are too close to one another, and the first and last letters carry prefixes, plurals and tenses. */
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
