import { dirname, join } from "node:path";
import { withEnvFile } from "../base/config/stored-keys.ts";
import type { Warn } from "../base/next-step.ts";
import { packageFolder } from "../base/package-files.ts";
import { listPrivatePaths } from "../coordinator/setup/workspace-config.ts";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { loadGoalConfig } from "../operations/goals/goal-config.ts";
import { confirmUnsandboxed } from "../operations/project/sandbox-consent.ts";
import type { Store } from "../state/store/store.ts";
import { findProject } from "../workspace/git/project.ts";
import { detectSandbox } from "../workspace/sandbox/detect.ts";
import { CostCap } from "./cost-cap.ts";
import type { HiddenRun } from "./hidden-check.ts";
import { isScripted, type Suite } from "./suite.ts";

/** What the trials of one run share. */
export interface EvalRun {
  app: App;
  caller: Caller;
  /** The user's environment, plus the keys from their env file, and a TypeScript compiler for cases that have none. */
  env: NodeJS.ProcessEnv;
  cap: CostCap;
  /** The folders to hide from trials, because the cases' answers can be read there. */
  hidden: string[];
  mayRunUnconfined: boolean;
  /** Whether the provider has answered any call in this run. Only then do trials wait out a rate limit. */
  hasAnswered: boolean;
  /** Runs of hidden checks that do not depend on a trial's result, and so are made once. */
  referenceRuns: Map<string, Promise<HiddenRun>>;
  /** The patches go to another harness, so a case is run even if it cannot be graded here. */
  needsEveryPatch?: boolean;
  /** Called with a trial's store at every event, and once more before the store is deleted. */
  recordSpending?(trialStore: Store): void;
}

export const DEFAULT_MAX_COST = 10;

export async function createEvalRun(
  app: App,
  caller: Caller,
  suite: Suite,
  cap = new CostCap(DEFAULT_MAX_COST),
): Promise<EvalRun> {
  const shared = { app, cap, hasAnswered: false, referenceRuns: new Map() };
  if (isScripted(suite)) return { ...shared, caller, env: caller.env, hidden: [], mayRunUnconfined: false };

  const { paths } = app;
  const env = withEnvFile(paths, caller.env);
  const warned = new Set<string>();
  const warn: Warn = (message, nextSteps) => {
    if (!warned.has(message)) caller.warn(message, nextSteps);
    warned.add(message);
  };

  const { root } = await findProject(caller.folder, env);
  const own = await loadGoalConfig(app.paths, caller, root, { limits: {} });
  const { mayRunUnconfined } = await confirmUnsandboxed(app.paths, caller, root, own);

  if (detectSandbox(own.settings.sandbox, env.PATH).missingReason)
    warn("There is no sandbox, so a model that goes looking could read the hidden files.");

  // A repository that holds the suite has the answers in its history too.
  const suiteRepository = suite.cases.length ? (await findProject(suite.folder, env)).git?.folder : undefined;
  const linkedCases = suite.cases.map(({ folder }) => folder).filter((folder) => dirname(folder) !== suite.folder);
  return {
    ...shared,
    caller: { ...caller, warn },
    env: { ...env, PATH: `${env.PATH}:${join(packageFolder("typescript"), "bin")}` },
    hidden: [suite.folder, ...linkedCases, ...(suiteRepository ? [suiteRepository] : []), ...listPrivatePaths(paths)],
    mayRunUnconfined,
  };
}
