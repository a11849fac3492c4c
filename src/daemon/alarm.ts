/** Timers stand still while the machine sleeps, so a long one would ring hours late. */
const MAX_DELAY_MS = 20_000;

/** One timer for a time on the wall clock. It may ring early, and with no time set it costs nothing. */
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
