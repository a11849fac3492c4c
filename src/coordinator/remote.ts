import type { Check, CheckResult } from "../checks/check.ts";
import type { ModelChoice } from "../config/model-choice.ts";
import type { Executor } from "../executors/executor.ts";
import type { Loaded } from "../extensions/load.ts";
import type { Model } from "../providers/model.ts";
import type { Sandbox } from "../sandbox/detect.ts";

/** What a machine finds once it has set a goal's project up. */
export interface Survey {
  checks: Check[];
  sandbox: Sandbox["kind"];
}

/** All of one goal's work that runs a command or needs a key, done on other machines. */
export interface Remote {
  survey(signal: AbortSignal): Promise<Survey>;
  install(tree: string, signal: AbortSignal): Promise<{ tree: string; problem?: string }>;
  check(check: Check, tree: string, signal: AbortSignal): Promise<CheckResult>;
  diagnose(check: Check, result: CheckResult, signal: AbortSignal): Promise<string | undefined>;
  /** `scope` is what the keys of the attempt's checkpoints begin with. */
  executor(scope: string): Executor;
  model(choice: ModelChoice, custom: Loaded["models"]): Promise<Model>;
}
