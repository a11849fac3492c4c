import { distance } from "fastest-levenshtein";

const MAX_COMPARED_LENGTH = 300;

/**
 * From 0 (nothing in common) to 1 (identical). A part of a line scores at least 0.5, because formatters split lines.
 */
export function codeSimilarity(one: string, other: string): number {
  if (one === other) return 1;

  const [a, b] = [one.slice(0, MAX_COMPARED_LENGTH), other.slice(0, MAX_COMPARED_LENGTH)];
  const byEdits = 1 - distance(a, b) / Math.max(a.length, b.length);
  const isPiece = Math.min(a.length, b.length) >= 8 && (a.includes(b) || b.includes(a));
  return Math.min(0.99, Math.max(byEdits, isPiece ? 0.5 : 0));
}

export const isSimilarCode = (one: string, other: string) => codeSimilarity(one, other) >= 0.5;
