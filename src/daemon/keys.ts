import { type Environment, secretNames, secretVariables } from "../config/environment.ts";
import type { Paths } from "../config/paths.ts";
import { withEnvFile, withKeyCommands } from "../config/stored-keys.ts";
import type { Circumstances } from "../queue/goal.ts";
import { goalNeeding, goalsNeedingKeys } from "../queue/handovers.ts";
import { listSchedules } from "../schedules/records.ts";
import type { Store } from "../store/store.ts";

interface Handover {
  secrets: Environment;
  /** The connections that sent it and may not have written its goal or schedule yet. */
  senders: Set<object>;
  /** Its goal, once that has been looked up. */
  goalId?: number;
}

/** Submitters' keys, in memory and nowhere else, and only while a goal or a schedule needs them. */
export class Keys {
  private readonly held = new Map<string, Handover>();
  private readonly store: Store;
  private readonly paths: Paths;
  private readonly own: NodeJS.ProcessEnv;

  constructor(store: Store, paths: Paths, own: NodeJS.ProcessEnv) {
    this.store = store;
    this.paths = paths;
    this.own = own;
  }

  /** With `keep`, keys that are held under this name already are not replaced. */
  hold({ name, secrets, keep }: { name: string; secrets: Environment; keep: boolean }, sender: object): void {
    if (!keep || (!this.held.has(name) && Object.keys(secrets).length))
      this.held.set(name, { secrets, senders: new Set() });
    this.held.get(name)?.senders.add(sender);
  }

  /** The sender has written its goal or schedule, or never will. Returns whether it had sent any keys. */
  release(sender: object): boolean {
    let hadSent = false;
    for (const { senders } of this.held.values()) hadSent = senders.delete(sender) || hadSent;
    return hadSent;
  }

  /** The submitter's keys or, after a restart, those of the daemon's own environment and the env file. */
  async for(spec: Circumstances): Promise<Environment> {
    const secrets = this.held.get(spec.handover)?.secrets ?? secretVariables(withEnvFile(this.paths, this.own), spec);
    return withKeyCommands(this.paths, secrets, secretNames(spec), { ...this.own, ...spec.env });
  }

  /** Forgets every key that nothing in the store needs, however its goal or schedule came to an end. */
  forgetUnneeded(): void {
    const { held, store } = this;
    if (!held.size) return;

    const scheduled = new Set(listSchedules(store).map(({ template }) => template.handover));
    const candidates = [...held].filter(([name, { senders }]) => !senders.size && !scheduled.has(name));

    // A goal has one handover, so the one that a retry brings replaces the older one.
    const current = new Map<number, string>();
    for (const [name, handover] of candidates) {
      handover.goalId ??= goalNeeding(store, name);
      if (handover.goalId !== undefined) current.set(handover.goalId, name);
    }

    const needed = new Set(goalsNeedingKeys(store, [...current.keys()]).map((id) => current.get(id)));
    for (const [name] of candidates) if (!needed.has(name)) held.delete(name);
  }
}
