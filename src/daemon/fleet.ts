import type { Assignment } from "../coordinator/records.ts";
import type { Hub, HubSurroundings } from "../fleet/hub.ts";

/** The fleet that the settings name, if any. Without one, nothing of it is loaded. */
export class Fleet {
  private hub: Hub | undefined;
  private changes = Promise.resolve();
  private readonly around: HubSurroundings;

  constructor(around: HubSurroundings) {
    this.around = around;
  }

  /** How many tasks its workers take at once. */
  get slots(): number {
    return this.hub?.slots ?? 0;
  }

  follow(url: string | undefined): Promise<void> {
    this.changes = this.changes.then(async () => {
      if (url === this.hub?.url) return;
      await this.hub?.close();
      this.hub = undefined;
      if (!url) return;

      const { Hub } = await import("../fleet/hub.ts");
      this.hub = new Hub(url, this.around);
    });
    return this.changes;
  }

  async port(): Promise<Assignment["fleet"]> {
    await this.changes;
    const { hub } = this;
    if (!hub) return undefined;

    const { remoteOf } = await import("../fleet/remote.ts");
    return (assignment, records) => remoteOf(hub, assignment, records);
  }
}
