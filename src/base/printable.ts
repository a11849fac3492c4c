import { stripVTControlCharacters } from "node:util";

/** `stripVTControlCharacters` misses escapes that carry text with spaces, such as a window title. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes.
const ESCAPE_WITH_TEXT = /(?:\x1b[\]P^_]|\x9d)[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)/g;

/**
 * Removes terminal escapes, control characters and marks that reverse the text's direction. Line feeds and tabs stay.
 */
export const toPrintable = (text: string) =>
  stripVTControlCharacters(text.replace(ESCAPE_WITH_TEXT, "")).replace(
    /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu,
    "",
  );
