// Counts the checks that run in this process, so that a goal starts checks early only while the others leave room.

let busy = 0;
const waiting = new Set<() => void>();

/** Counts `run` as a running check. It starts at once, even if no slot is free. */
export async function occupySlot<Result>(run: () => Promise<Result>): Promise<Result> {
  busy++;
  try {
    return await run();
  } finally {
    busy--;
    // The caller that waited for this run may start its next one first.
    setImmediate(() => {
      for (const startTasks of waiting) startTasks();
    });
  }
}

/**
 * Runs `work`. Until it ends, starts the next task whenever fewer than `slots` checks are running. A task must call
 * `occupySlot` before it first waits. Its errors are dropped, because `work` meets them again if it needs the result.
 */
export async function withSpareSlots<Result>(
  slots: number,
  tasks: ((signal: AbortSignal) => Promise<unknown>)[],
  work: () => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const started: Promise<unknown>[] = [];
  const startTasks = () => {
    for (const task of tasks.slice(started.length))
      if (busy < slots) started.push(task(controller.signal).catch(() => {}));
  };

  waiting.add(startTasks);
  try {
    const result = work();
    startTasks();
    return await result;
  } finally {
    waiting.delete(startTasks);
    controller.abort();
    await Promise.all(started);
  }
}
