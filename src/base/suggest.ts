import { distance } from "fastest-levenshtein";

/** Makes `max-cost`, `max_cost`, `Max Cost` and `maxCost` compare equal. */
export const normalizeName = (name: string) => name.toLowerCase().replace(/[-_\s]/g, "");

export function findNearestName(word: string, names: readonly string[]): string | undefined {
  // Swapped letters are the commonest typo. Edit distance counts them as two edits, so an anagram counts as a match.
  const letters = (name: string) => [...normalizeName(name)].sort().join("");
  const countEdits = (name: string) =>
    letters(name) === letters(word) ? 0 : distance(normalizeName(word), normalizeName(name));
  const scored = names.map((name) => ({ name, edits: countEdits(name) }));
  const [nearest] = scored.sort((a, b) => a.edits - b.edits);
  return nearest && nearest.edits <= Math.max(2, word.length / 3) ? nearest.name : undefined;
}

/** The sentence that follows "unknown …": the nearest name, or all the choices if none is near. */
export function didYouMean(word: string, names: readonly string[]): string {
  const nearest = findNearestName(word, names);
  return nearest ? `Did you mean "${nearest}"?` : `The choices are ${names.join(", ")}.`;
}
