import { statSync } from "node:fs";
import { join } from "node:path";
import type { CheckPorts, CheckRunOptions, PlannedRun } from "../../attempt/ports.ts";
import type { Environment } from "../../base/config/environment.ts";
import { digest } from "../../base/digest.ts";
import { packageVersion } from "../../base/package-files.ts";
import { type Check, type CheckResult, isMet, listProblems } from "../../checks/check.ts";
import { describeReaderError } from "../../checks/conclusive.ts";
import { runCheck } from "../../checks/run-check.ts";
import { findCheckResult, saveCheckResult } from "../../state/cache/check-results.ts";
import type { Store } from "../../state/store/store.ts";
import type { CheckPhase } from "../../state/trace/event.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";
import { FairTimeouts } from "./fair-timeouts.ts";
import type { GoalWriter } from "./goal-writer.ts";
import type { RemoteExecution } from "./remote.ts";
import { occupySlot, withSpareSlots } from "./run-slots.ts";

export interface CheckPortDeps extends Pick<GoalWriter, "write" | "record" | "redact"> {
  store: Store;
  secrets: Environment;
  /**
   * Identifies the run that stored results belong to. For one owner, a check runs once per tree, even across restarts.
   */
  owner: string;
  /** Whether a baseline result may come from another owner's run on the same tree in the same environment. */
  mayReuseBaseline: boolean;
  signals: Record<"start" | "change", AbortSignal>;
  remote?: RemoteExecution;
}

interface CheckPortSpec extends Pick<CheckPorts, "install"> {
  start: string;
  /** How many checks may run at once, if some are started early. */
  slots: number;
}

/** Stands for the tree in the key of a check's latest baseline. */
const ANY_TREE = "any";

/** Creates the `check` port, which runs a check on a tree, stores the result and logs it. */
export function createCheckPort(deps: CheckPortDeps, { start, install, slots }: CheckPortSpec) {
  const { store, secrets, record, owner, remote } = deps;
  const seen = new Map<string, CheckResult>();
  const running = new Map<string, Promise<CheckResult>>();
  const timeouts = new FairTimeouts();

  async function getResult(check: Check, tree: string, options: CheckRunOptions = {}, stop?: AbortSignal) {
    const key = resultKey(owner, check, tree, options);
    // A run that was started early may be stopped, so its error is not this caller's.
    while (running.has(key)) await running.get(key)?.catch(() => {});
    const remembered = seen.get(key);
    if (remembered && !options.again) return remembered;

    const result = occupySlot(() => findOrRun(key, [check, tree, options], stop)).finally(() => running.delete(key));
    running.set(key, result);
    return result;
  }

  async function findOrRun(ownKey: string, [check, tree, options = {}]: PlannedRun, stop?: AbortSignal) {
    const { workspaceConfig } = await install(tree);
    const phase = options.phase ?? (tree === start ? "start" : "change");
    const environment = isRepeatable(check) && !remote ? fingerprintEnvironment(workspaceConfig) : undefined;
    const sharedKey = environment && resultKey(environment, check, tree, options);
    // No cache key covers everything that a check depends on, so a shared result may be stale. A stale result must not
    // prove a goal, meet it or excuse a failure. Therefore only passes are shared, and only for watched checks.
    const mayShare = deps.mayReuseBaseline && phase === "start" && check.role === "watched";
    const findShared = () => (mayShare && sharedKey ? findCheckResult(store, sharedKey) : undefined);

    const stored = options.again ? options.restore : (findCheckResult(store, ownKey) ?? findShared());
    const { repeat } = options;
    if (!stored) record({ type: "check.started", name: check.name, command: check.command, phase, repeat });
    // A stored result may come from a run that knew fewer secrets.
    const result = deps.redact(stored ?? (await run(check, { workspaceConfig, tree, phase, stop })));
    seen.set(ownKey, result);

    deps.write(() => {
      saveCheckResult(store, ownKey, result);
      if (sharedKey && !stored && isCleanPass(result)) saveCheckResult(store, sharedKey, result);
      if (environment && !stored && phase === "start")
        saveCheckResult(store, resultKey(environment, check, ANY_TREE), { ...result, findings: [], tests: [] });
      if (result.readerError && !stored)
        record({ type: "warning", message: `\`${check.command}\` ${describeReaderError(result.readerError)}.` });
      if (result.reportProblem && phase === "start" && !stored) {
        const message = `\`${check.command}\` ${result.reportProblem}. Make sure that \`checks.${check.name}.report\` names what it writes.`;
        record({ type: "warning", message });
      }
      record({ ...checkFinishedEvent(check, result, phase, Boolean(stored)), repeat });
    });
    return result;
  }

  async function run(
    check: Check,
    at: { workspaceConfig: WorkspaceConfig; tree: string; phase: CheckPhase; stop?: AbortSignal },
  ): Promise<CheckResult> {
    const { workspaceConfig, tree, phase, stop } = at;
    const isBeforeWork = (phase === "start" && !check.isBaselineDeferred) || phase === "canary";
    const deadline = isBeforeWork ? deps.signals.start : deps.signals.change;
    const signal = stop ? AbortSignal.any([deadline, stop]) : deadline;
    const begin = () =>
      remote ? remote.check(check, tree, signal) : runCheck(check, { workspaceConfig, tree, secrets, signal });
    // A probe's run is expected to time out now and then.
    const isDecisive = slots > 1 && (phase === "start" || phase === "change");
    return isDecisive ? timeouts.run(begin) : begin();
  }

  const runAhead: CheckPorts["runAhead"] = (runs, work) => {
    const tasks = runs
      .filter(([check]) => !usesNetwork(check))
      .map(([check, tree, options]) => async (stop: AbortSignal) => {
        if (!timeouts.hasTimedOut && !running.has(resultKey(owner, check, tree, options)))
          await getResult(check, tree, options, stop);
      });
    return withSpareSlots(slots, tasks, work);
  };

  return {
    check: (...[check, tree, options]: PlannedRun) => getResult(check, tree, options),
    runAhead: slots > 1 ? runAhead : undefined,
    findResult: (check: Check, tree: string) => findCheckResult(store, resultKey(owner, check, tree)),
    /** The check's latest baseline in this environment, on any tree. It has no findings or tests. */
    findLatestBaseline: (check: Check, config: WorkspaceConfig) =>
      deps.mayReuseBaseline
        ? findCheckResult(store, resultKey(fingerprintEnvironment(config), check, ANY_TREE))
        : undefined,
  };
}

// Another version of goald may name the same tests differently, so its results cannot be compared with new ones.
const resultKey = (context: unknown, check: Check, tree: string, { phase, repeat }: CheckRunOptions = {}) =>
  digest(JSON.stringify([packageVersion(), context, tree, describeRun(check), phase, repeat]));

/** Everything in a check's settings that changes what runs or how it is read. */
function describeRun({ command, report, dependsOn, mayNeed }: Check): unknown {
  const commands = (checks?: Check[]) => checks?.map((each) => each.command);
  return [command, report, commands(dependsOn), commands(mayNeed)];
}

const isCleanPass = ({ passed, empty, readerError, reportProblem }: CheckResult) =>
  passed && !empty && !readerError && !reportProblem;

const checkFinishedEvent = (check: Check, result: CheckResult, phase: CheckPhase, cached: boolean) => ({
  type: "check.finished" as const,
  name: check.isPart ? `${check.name} (one part)` : check.name,
  kind: check.kind,
  phase,
  aimed: check.role !== "watched" && !check.isPart && (phase === "start" || phase === "change"),
  cached,
  passed: isMet(check, result),
  problems: listProblems(check, result).length,
  durationMs: result.durationMs,
});

const withDependencies = (check: Check) => [check, ...(check.dependsOn ?? check.mayNeed ?? [])];

/** Two such checks could use the same port or database, so they never run side by side. */
const usesNetwork = (check: Check) => withDependencies(check).some(({ network }) => network);

/** A check that can use the network or the shell's variables may give different results for the same cache key. */
const isRepeatable = (check: Check) =>
  withDependencies(check).every(({ adHoc, network, env }) => !adHoc && !network && !env.length);

/** Uses the change times of the tool and dependency folders, because any install or upgrade changes one of them. */
export function fingerprintEnvironment({ repository, sandbox, env, installed, readable }: WorkspaceConfig): unknown[] {
  const inner = [".package-lock.json", ".modules.yaml", ".bin", "bin"];
  const folders = [
    ...(env.PATH ?? "").split(":"),
    ...installed.flatMap(({ from }) => [from, ...inner.map((name) => join(from, name))]),
  ];
  const times = folders.map((folder) => {
    try {
      return statSync(folder).ctimeMs;
    } catch {
      return null;
    }
  });
  return [repository.project.root, sandbox, env, installed, readable, times];
}
