import { distance } from "fastest-levenshtein";

/** `max-cost`, `max_cost`, `Max Cost` and `maxCost` are one name. */
export const foldName = (name: string) => name.toLowerCase().replace(/[-_\s]/g, "");

export function nearestName(word: string, names: readonly string[]): string | undefined {
  // Swapped letters are the commonest slip, and edit distance counts them twice.
  const letters = (name: string) => [...foldName(name)].sort().join("");
  const away = (name: string) => (letters(name) === letters(word) ? 0 : distance(foldName(word), foldName(name)));
  const scored = names.map((name) => ({ name, away: away(name) }));
  const [nearest] = scored.sort((a, b) => a.away - b.away);
  return nearest && nearest.away <= Math.max(2, word.length / 3) ? nearest.name : undefined;
}

/** The sentence that follows "unknown …". */
export function suggest(word: string, names: readonly string[]): string {
  const nearest = nearestName(word, names);
  return nearest ? `Did you mean "${nearest}"?` : `The choices are ${names.join(", ")}.`;
}
