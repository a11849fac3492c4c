/** Writes control and format characters as escapes, so that users see everything that they approve. */
export const escapeInvisible = (text: string) =>
  text.replace(/[^\P{Cc}\n]|\p{Cf}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
