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
