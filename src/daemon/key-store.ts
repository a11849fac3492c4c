import {
  type Environment,
  type KeyAddresses,
  listKeyAddresses,
  listSecretNames,
  REGISTRY_VARIABLES,
  remoteVariables,
  secretVariables,
} from "../base/config/environment.ts";
import { withEnvFile, withKeyCommands } from "../base/config/stored-keys.ts";
import type { Paths } from "../base/paths.ts";
import type { DaemonRequest } from "../operations/daemon-client/protocol.ts";
import type { GoalConfig } from "../state/queue/goal.ts";
import { filterGoalsNeedingHandover, findGoalNeedingHandover } from "../state/queue/handovers.ts";
import { listSchedules } from "../state/schedules/records.ts";
import type { Store } from "../state/store/store.ts";

interface Handover {
  /** Undefined if the submitter had no keys, or if only `remote` is still needed. */
  secrets?: Environment;
  /** The credentials for git and gh. */
  remote: Environment;
  /** Where these keys were meant to go. */
  addresses?: KeyAddresses;
  /** The connections that sent these keys and may not have stored their goal or schedule yet. */
  senders: Set<object>;
  /** The goal that needs these keys, once it has been looked up. */
  goalId?: number;
  /** A schedule's goals share its keys, so no single goal stands for them. */
  isShared?: boolean;
}

/**
 * Holds the API keys that submitters send. They stay in memory only, and only while a goal or a schedule needs them.
 */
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

  /** With `keep`, keys that are already held under this name are not replaced. */
  hold(request: Extract<DaemonRequest, { type: "handover" }>, sender: object): void {
    const { name, secrets, remote, addresses, keep, replacesRemote } = request;
    const held: Handover = (keep && this.held.get(name)) || { remote, senders: new Set<object>() };
    // A shell that has only a proxy or a registry must not hide the keys that the daemon could find itself.
    const hasKeys = Object.keys(secrets).some((variable) => !REGISTRY_VARIABLES.test(variable));
    const keys = !keep || (hasKeys && !held.secrets) ? { secrets, addresses } : {};
    this.held.set(name, { ...held, ...keys, remote: replacesRemote ? remote : { ...remote, ...held.remote } });
    held.senders.add(sender);
  }

  /**
   * Call it when the sender has stored its goal or schedule, or has disconnected. Returns whether it had sent any keys.
   */
  release(sender: object): boolean {
    let hadSent = false;
    for (const { senders } of this.held.values()) hadSent = senders.delete(sender) || hadSent;
    return hadSent;
  }

  /**
   * Returns the submitter's keys. It uses those in the daemon's environment and the env file after a restart, and when
   * a model's address has changed since, as a schedule's does when the env file is edited.
   */
  async resolve(spec: GoalConfig): Promise<Environment> {
    const { secrets: held, addresses = {} } = this.held.get(spec.handover) ?? {};
    const hasMoved = Object.entries(listKeyAddresses(spec)).some(
      ([variable, address]) => variable in addresses && addresses[variable] !== address,
    );
    const secrets = held && !hasMoved ? held : secretVariables(withEnvFile(this.paths, this.daemonEnv), spec);
    return withKeyCommands(this.paths, secrets, listSecretNames(spec), { ...this.daemonEnv, ...spec.env });
  }

  /** Returns the submitter's credentials for git and gh. After a restart, it uses the daemon's own and the env file. */
  resolveRemote(handover: string): Environment {
    return this.held.get(handover)?.remote ?? remoteVariables(withEnvFile(this.paths, this.daemonEnv));
  }

  /** Forgets all keys that no goal or schedule in the store needs any more. */
  forgetUnneeded(): void {
    const { held, store } = this;
    if (!held.size) return;

    const scheduled = new Set(listSchedules(store).map(({ template }) => template.handover));
    for (const [name, handover] of held) handover.isShared ||= scheduled.has(name);
    const candidates = [...held].filter(([name, { senders }]) => !senders.size && !scheduled.has(name));

    // A goal has one handover, so the keys sent with a retry replace the older ones.
    const current = new Map<number, string>();
    for (const [name, handover] of candidates) {
      if (handover.isShared || handover.goalId === undefined) handover.goalId = findGoalNeedingHandover(store, name);
      if (handover.goalId !== undefined) current.set(handover.goalId, name);
    }

    const needed = new Map(
      filterGoalsNeedingHandover(store, [...current.keys()]).map(({ id, needsKeys }) => [current.get(id), needsKeys]),
    );
    for (const [name, handover] of candidates) {
      if (!needed.has(name)) held.delete(name);
      else if (!needed.get(name)) handover.secrets = undefined;
    }
  }
}
