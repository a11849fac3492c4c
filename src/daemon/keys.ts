import { type Environment, secretVariables } from "../config/environment.ts";
import type { GoalSpec } from "../queue/goal.ts";

/** Submitters' keys, in memory and nowhere else. */
export class Keys {
  private readonly held = new Map<string, Environment>();
  private readonly own: NodeJS.ProcessEnv;

  constructor(own: NodeJS.ProcessEnv) {
    this.own = own;
  }

  hold(name: string, secrets: Environment, keep: boolean): void {
    if (!keep || (!this.held.has(name) && Object.keys(secrets).length)) this.held.set(name, secrets);
  }

  /** The submitter's keys or, after a restart, the daemon's own. */
  for(spec: GoalSpec): Environment {
    return this.held.get(spec.handover) ?? secretVariables(this.own, spec);
  }

  forget(spec: GoalSpec): void {
    this.held.delete(spec.handover);
  }
}
