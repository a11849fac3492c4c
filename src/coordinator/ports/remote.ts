import type { Executor } from "../../attempt/executors/executor.ts";
import type { ModelChoice } from "../../base/config/model-choice.ts";
import type { LoadedExtensions } from "../../base/extensions/load.ts";
import type { Check, CheckResult } from "../../checks/check.ts";
import type { Model } from "../../models/model.ts";
import type { Sandbox } from "../../workspace/sandbox/sandbox.ts";

/** What a worker reports after it has set up a goal's project. */
export interface RemoteSetup {
  checks: Check[];
  sandbox: Sandbox["kind"];
}

export interface RemoteInstall {
  tree: string;
  problem?: string;
  isReinstalled?: boolean;
}

/** Runs a goal's commands and model calls on the fleet's workers. The daemon supplies the implementation. */
export interface RemoteExecution {
  setUp(signal: AbortSignal): Promise<RemoteSetup>;
  install(tree: string, signal: AbortSignal): Promise<RemoteInstall>;
  check(check: Check, tree: string, signal: AbortSignal): Promise<CheckResult>;
  diagnose(check: Check, result: CheckResult, signal: AbortSignal): Promise<string | undefined>;
  /** `scope` is the prefix of the attempt's checkpoint keys. */
  executor(scope: string): Executor;
  model(choice: ModelChoice, custom: LoadedExtensions["models"]): Promise<Model>;
}
