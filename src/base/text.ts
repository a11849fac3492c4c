/** Shortens text to about `limit` characters, keeping both ends. */
export function truncateMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = limit >> 1;
  return `${text.slice(0, half)}\n[… ${text.length - 2 * half} characters left out …]\n${text.slice(-half)}`;
}

/** A cut through an emoji leaves half a surrogate pair, which strict readers of JSON refuse. */
export const toWellFormed = (text: string) => text.replace(/\p{Surrogate}/gu, "\ufffd");
