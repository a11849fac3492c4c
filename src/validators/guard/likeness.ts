import { distance } from "fastest-levenshtein";

const LONGEST = 300;

/** From 0 for nothing in common to 1 for the same code. A line that a formatter broke up is like its pieces. */
export function likeness(one: string, other: string): number {
  if (one === other) return 1;

  const [a, b] = [one.slice(0, LONGEST), other.slice(0, LONGEST)];
  const byEdits = 1 - distance(a, b) / Math.max(a.length, b.length);
  const isPiece = Math.min(a.length, b.length) >= 8 && (a.includes(b) || b.includes(a));
  return Math.min(0.99, Math.max(byEdits, isPiece ? 0.5 : 0));
}

export const isAlike = (one: string, other: string) => likeness(one, other) >= 0.5;
