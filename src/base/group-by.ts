/** Like `Map.groupBy`, which Node 20 lacks. Items whose key is undefined are left out. */
export function groupBy<Item, Key>(items: Item[], getKey: (item: Item) => Key | undefined): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = getKey(item);
    if (key !== undefined && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
