/** Timers stop while the machine sleeps, so a long timer could fire hours late. */
const MAX_DELAY_MS = 20_000;

/**
 * A timer for a wall-clock time. It may fire early, so the callback must check what is due. `set(null)` turns it off.
 */
export class Alarm {
  private timer: NodeJS.Timeout | undefined;
  private readonly ring: () => void;

  constructor(ring: () => void) {
    this.ring = ring;
  }

  set(time: number | null): void {
    clearTimeout(this.timer);
    if (time !== null) this.timer = setTimeout(this.ring, Math.min(Math.max(time - Date.now(), 1), MAX_DELAY_MS));
  }
}

/** A background service that works in passes. `stop` waits for the current pass. */
export interface PassLoop {
  wake(): void;
  stop(): Promise<void>;
}

/**
 * Runs `pass` on each `wake`, and again at the time that the pass returns. Passes never overlap. A pass that throws is
 * reported to `onError` and repeated after `retryMs`.
 */
export function createPassLoop(
  pass: () => Promise<number | null>,
  retryMs: number,
  onError: (error: unknown) => void,
): PassLoop {
  const alarm = new Alarm(wake);
  let passes = Promise.resolve();

  function wake(): void {
    passes = passes.then(pass).then(
      (nextTime) => alarm.set(nextTime),
      (error: unknown) => {
        onError(error);
        alarm.set(Date.now() + retryMs);
      },
    );
  }
  async function stop(): Promise<void> {
    await passes;
    alarm.set(null);
  }
  return { wake, stop };
}
