import { distance } from "fastest-levenshtein";

/** `max-cost`, `max_cost`, `Max Cost` and `maxCost` are one name. */
export const foldName = (name: string) => name.toLowerCase().replace(/[-_\s]/g, "");

export function nearestName(word: string, names: readonly string[]): string | undefined {
  const scored = names.map((name) => ({ name, away: distance(foldName(word), foldName(name)) }));
  const [nearest] = scored.sort((a, b) => a.away - b.away);
  return nearest && nearest.away <= Math.max(2, word.length / 3) ? nearest.name : undefined;
}

/** The sentence that follows "unknown …". */
export function suggest(word: string, names: readonly string[]): string {
  const nearest = nearestName(word, names);
  return nearest ? `Did you mean "${nearest}"?` : `The choices are ${names.join(", ")}.`;
}
