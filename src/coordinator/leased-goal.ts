import type { Environment } from "../base/config/environment.ts";
import type { Extensions } from "../base/extensions/public.ts";
import type { FormatMessage } from "../base/next-step.ts";
import type { Paths } from "../base/paths.ts";
import type { SharedCap } from "../state/budgets/budget.ts";
import type { Goal } from "../state/queue/goal.ts";
import type { Store } from "../state/store/store.ts";
import type { SpareFolders } from "../workspace/reuse/spares.ts";
import type { GoalWriter } from "./ports/goal-writer.ts";
import type { RemoteExecution } from "./ports/remote.ts";
import type { DependencyGate } from "./setup/dependency-gate.ts";

/** A goal that the daemon has claimed from the queue, with what the coordinator needs to run it. */
export interface LeasedGoal {
  goal: Goal;
  store: Store;
  paths: Paths;
  /** The submitter's API keys and other secret variables. */
  secrets: Environment;
  /** The extensions of a program that runs the daemon through the library. */
  extensions: Extensions;
  /** Set when attempts and checks must run on the fleet's workers. */
  createRemote?(leasedGoal: LeasedGoal, writer: GoalWriter, dependencyGate: DependencyGate): RemoteExecution;
  spares?: SpareFolders;
  /** A spending cap that replaces the daily cap, as in an eval run. */
  cap?: SharedCap;
  /** Fires when the goal is cancelled or the daemon stops. */
  signal: AbortSignal;
  /** Tells the clients that follow the goal that it has new events. */
  announce(): void;
  log(text: string): void;
  /** Adds the next steps to the message that `goalEnd` hooks receive. */
  formatMessage?: FormatMessage;
}
