// A fleet runs attempts and checks on other machines, called workers. The daemon still coordinates every goal.
//
// The daemon (hub.ts) puts a ticket for each task on a broker's queue. A worker (worker.ts) takes the ticket and asks
// for the task. The two then call each other over a connection (connection.ts), which also carries the git trees.
import type { LeasedGoal } from "../../coordinator/leased-goal.ts";
import type { FleetHub, FleetHubDeps } from "./hub.ts";

/** The daemon's handle on the fleet in the settings. The rest of the fleet's code is loaded only if there is one. */
export class Fleet {
  private hub: FleetHub | undefined;
  private changes = Promise.resolve();
  private readonly deps: FleetHubDeps;

  constructor(deps: FleetHubDeps) {
    this.deps = deps;
  }

  /** How many tasks the fleet's workers can run at once. */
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
    return (...args) => createRemoteExecution(hub, ...args);
  }
}
