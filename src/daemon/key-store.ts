import { type Environment, listSecretNames, secretVariables } from "../base/config/environment.ts";
import { withEnvFile, withKeyCommands } from "../base/config/stored-keys.ts";
import type { Paths } from "../base/paths.ts";
import type { GoalConfig } from "../state/queue/goal.ts";
import { filterGoalsNeedingKeys, findGoalNeedingKeys } from "../state/queue/handovers.ts";
import { listSchedules } from "../state/schedules/records.ts";
import type { Store } from "../state/store/store.ts";

interface Handover {
  secrets: Environment;
  /** The connections that sent it and may not have written its goal or schedule yet. */
  senders: Set<object>;
  /** Its goal, once that has been looked up. */
  goalId?: number;
}

/** Submitters' keys, in memory and nowhere else, and only while a goal or a schedule needs them. */
export class KeyStore {
  private readonly held = new Map<string, Handover>();
  private readonly store: Store;
  private readonly paths: Paths;
  private readonly daemonEnv: NodeJS.ProcessEnv;

  constructor(store: Store, paths: Paths, daemonEnv: NodeJS.ProcessEnv) {
    this.store = store;
    this.paths = paths;
    this.daemonEnv = daemonEnv;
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
  async resolve(spec: GoalConfig): Promise<Environment> {
    const secrets =
      this.held.get(spec.handover)?.secrets ?? secretVariables(withEnvFile(this.paths, this.daemonEnv), spec);
    return withKeyCommands(this.paths, secrets, listSecretNames(spec), { ...this.daemonEnv, ...spec.env });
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
      handover.goalId ??= findGoalNeedingKeys(store, name);
      if (handover.goalId !== undefined) current.set(handover.goalId, name);
    }

    const needed = new Set(filterGoalsNeedingKeys(store, [...current.keys()]).map((id) => current.get(id)));
    for (const [name] of candidates) if (!needed.has(name)) held.delete(name);
  }
}
