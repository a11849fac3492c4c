/** A lower similarity is usually due to common words alone. */
const MIN_SIMILARITY = 0.35;

/** Returns the items that are like the query, nearest first. It is the cosine of their terms, each weighted by its rarity. */
export function findNearest<Item extends { terms: string[] }>(
  query: string[],
  items: Item[],
): { item: Item; similarity: number }[] {
  const frequencies = new Map<string, number>();
  for (const { terms } of items)
    for (const term of new Set(terms)) frequencies.set(term, (frequencies.get(term) ?? 0) + 1);
  const weigh = (terms: Iterable<string>) =>
    [...new Set(terms)].reduce(
      (sum, term) => sum + Math.log(1 + (items.length + 1) / ((frequencies.get(term) ?? 0) + 1)) ** 2,
      0,
    );

  const [wanted, queryWeight] = [new Set(query), weigh(query)];
  return items
    .map((item) => ({
      item,
      similarity: weigh(item.terms.filter((term) => wanted.has(term))) / Math.sqrt(queryWeight * weigh(item.terms)),
    }))
    .filter(({ similarity }) => similarity >= MIN_SIMILARITY)
    .sort((a, b) => b.similarity - a.similarity);
}
