/** Control and format characters as escapes, since what a screen would hide is part of what gets approved. */
export const escapeInvisible = (text: string) =>
  text.replace(/[^\P{Cc}\n]|\p{Cf}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
