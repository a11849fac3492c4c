import type { Executor } from "../../attempt/executors/executor.ts";
import type { ModelChoice } from "../../base/config/model-choice.ts";
import type { LoadedExtensions } from "../../base/extensions/load.ts";
import type { Check, CheckResult } from "../../checks/check.ts";
import type { Model } from "../../models/model.ts";
import type { Sandbox } from "../../workspace/sandbox/sandbox.ts";

/** What a machine finds once it has set a goal's project up. */
export interface RemoteSetup {
  checks: Check[];
  sandbox: Sandbox["kind"];
}

/** All of one goal's work that runs a command or needs a key, done on other machines. */
export interface RemoteExecution {
  setUp(signal: AbortSignal): Promise<RemoteSetup>;
  install(tree: string, signal: AbortSignal): Promise<{ tree: string; problem?: string }>;
  check(check: Check, tree: string, signal: AbortSignal): Promise<CheckResult>;
  diagnose(check: Check, result: CheckResult, signal: AbortSignal): Promise<string | undefined>;
  /** `scope` is what the keys of the attempt's checkpoints begin with. */
  executor(scope: string): Executor;
  model(choice: ModelChoice, custom: LoadedExtensions["models"]): Promise<Model>;
}
