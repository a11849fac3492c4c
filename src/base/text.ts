/** Shortens text to about `limit` characters, keeping both ends. */
export function truncateMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = limit >> 1;
  return `${text.slice(0, half)}\n[… ${text.length - 2 * half} characters left out …]\n${text.slice(-half)}`;
}

/** Replaces lone surrogates. Truncating through an emoji leaves one, and strict JSON parsers refuse it. */
export const toWellFormed = (text: string) => text.replace(/\p{Surrogate}/gu, "\ufffd");

export const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Quotes a text in a prompt, so that it cannot imitate one of the prompt's sections. */
export const quoteLines = (text: string) => text.replace(/^/gm, "> ");

/** Breaks long lines at spaces. Indented lines are left alone, because they are usually code. */
export function wrapLines(text: string, width: number): string {
  const piece = new RegExp(`(?=.{${width + 1}})(.{1,${width}}|\\S+) +`, "gy");
  return text.replace(/^\S.*/gm, (line) => line.replace(piece, "$1\n"));
}

const withoutCaseAndAccents = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Whether each word of a query is somewhere in a text, whatever its case and accents. */
export function hasWords(text: string, query: string): boolean {
  const plain = withoutCaseAndAccents(text);
  return withoutCaseAndAccents(query)
    .split(/\s+/)
    .every((word) => plain.includes(word));
}

/** Removes the user name and password from each URL in a text. */
export const withoutLogins = (text: string) => text.replace(/(?<=:\/\/)[^\s/]*@/g, "");
