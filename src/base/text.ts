/** Shortens text to about `limit` characters, keeping both ends. */
export function truncateMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = limit >> 1;
  return `${text.slice(0, half)}\n[… ${text.length - 2 * half} characters left out …]\n${text.slice(-half)}`;
}

/** Replaces lone surrogates. Truncating through an emoji leaves one, and strict JSON parsers refuse it. */
export const toWellFormed = (text: string) => text.replace(/\p{Surrogate}/gu, "\ufffd");
