/**
 * Processes the items, `concurrency` at a time. After an error or an abort it starts no more, and throws once the
 * running ones have ended.
 */
export async function runPool<Item>(
  items: readonly Item[],
  { concurrency, signal }: { concurrency: number; signal: AbortSignal },
  work: (item: Item, index: number) => Promise<void>,
): Promise<void> {
  const pending = items.entries();
  const errors: unknown[] = [];

  async function takeTurns(): Promise<void> {
    for (const [index, item] of pending) {
      if (errors.length || signal.aborted) return;
      await work(item, index).catch((error: unknown) => errors.push(error));
    }
  }
  await Promise.all(items.slice(0, concurrency).map(takeTurns));

  signal.throwIfAborted();
  if (errors.length) throw errors[0];
}
