import type { LeasedGoal } from "../../coordinator/leased-goal.ts";
import type { FleetHub, FleetHubDeps } from "./hub.ts";

/** The fleet that the settings name, if any. Without one, nothing of it is loaded. */
export class Fleet {
  private hub: FleetHub | undefined;
  private changes = Promise.resolve();
  private readonly deps: FleetHubDeps;

  constructor(deps: FleetHubDeps) {
    this.deps = deps;
  }

  /** How many tasks its workers take at once. */
  get slots(): number {
    return this.hub?.slots ?? 0;
  }

  connectTo(url: string | undefined): Promise<void> {
    this.changes = this.changes.then(async () => {
      if (url === this.hub?.url) return;
      await this.hub?.close();
      this.hub = undefined;
      if (!url) return;

      const { FleetHub } = await import("./hub.ts");
      this.hub = new FleetHub(url, this.deps);
    });
    return this.changes;
  }

  async createRemoteFactory(): Promise<LeasedGoal["createRemote"]> {
    await this.changes;
    const { hub } = this;
    if (!hub) return undefined;

    const { createRemoteExecution } = await import("./remote.ts");
    return (leasedGoal, writer) => createRemoteExecution(hub, leasedGoal, writer);
  }
}
