import { statSync } from "node:fs";
import { join } from "node:path";
import type { CheckPorts, CheckRunOptions } from "../../attempt/ports.ts";
import type { Environment } from "../../base/config/environment.ts";
import { digest } from "../../base/digest.ts";
import { packageVersion } from "../../base/package-files.ts";
import { type Check, type CheckResult, isMet, listProblems } from "../../checks/check.ts";
import { describeReaderError } from "../../checks/conclusive.ts";
import { runCheck } from "../../checks/run-check.ts";
import { findCheckResult, saveCheckResult } from "../../state/cache/check-results.ts";
import type { Store } from "../../state/store/store.ts";
import type { CheckPhase, Event } from "../../state/trace/event.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";
import type { GoalWriter } from "./goal-writer.ts";
import type { RemoteExecution } from "./remote.ts";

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

/** Creates the `check` port, which runs a check on a tree, stores the result and logs it. */
export function createCheckPort(deps: CheckPortDeps, start: string, install: CheckPorts["install"]) {
  const { store, secrets, record, owner, remote } = deps;
  const seen = new Map<string, CheckResult>();

  async function getResult(check: Check, tree: string, options: CheckRunOptions = {}): Promise<CheckResult> {
    const ownKey = resultKey(owner, check, tree, options);
    const remembered = seen.get(ownKey);
    if (remembered && !options.again) return remembered;

    const { workspaceConfig } = await install(tree);
    const phase = options.phase ?? (tree === start ? "start" : "change");
    const sharedKey =
      isRepeatable(check) && !remote
        ? resultKey(fingerprintEnvironment(workspaceConfig), check, tree, options)
        : undefined;
    // No cache key covers everything that a check depends on, so a shared result may be stale. A stale result must not
    // prove a goal, meet it or excuse a failure. Therefore only passes are shared, and only for watched checks.
    const mayShare = deps.mayReuseBaseline && phase === "start" && check.role === "watched";
    const findShared = () => (mayShare && sharedKey ? findCheckResult(store, sharedKey) : undefined);

    const stored = options.again ? undefined : (findCheckResult(store, ownKey) ?? findShared());
    const result = stored ?? (await run(check, workspaceConfig, tree, phase));
    seen.set(ownKey, result);

    deps.write(() => {
      saveCheckResult(store, ownKey, result);
      if (sharedKey && !stored && isCleanPass(result)) saveCheckResult(store, sharedKey, result);
      if (result.readerError && !stored)
        record({ type: "warning", message: `\`${check.command}\` ${describeReaderError(result.readerError)}.` });
      if (result.reportProblem && phase === "start" && !stored) {
        const message = `\`${check.command}\` ${result.reportProblem}. Make sure that \`checks.${check.name}.report\` names what it writes.`;
        record({ type: "warning", message });
      }
      record(checkFinishedEvent(check, result, phase, Boolean(stored)));
    });
    return result;
  }

  async function run(
    check: Check,
    workspaceConfig: WorkspaceConfig,
    tree: string,
    phase: CheckPhase,
  ): Promise<CheckResult> {
    record({ type: "check.started", name: check.name, command: check.command, phase });

    const isBeforeWork = phase === "start" || phase === "canary";
    const signal = isBeforeWork ? deps.signals.start : deps.signals.change;
    const running = remote
      ? remote.check(check, tree, signal)
      : runCheck(check, { workspaceConfig, tree, secrets, signal });
    return deps.redact(await running);
  }

  return {
    check: getResult,
    findResult: (check: Check, tree: string) => findCheckResult(store, resultKey(owner, check, tree)),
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

const checkFinishedEvent = (check: Check, result: CheckResult, phase: CheckPhase, cached: boolean): Event => ({
  type: "check.finished",
  name: check.isPart ? `${check.name} (one part)` : check.name,
  kind: check.kind,
  phase,
  aimed: check.role !== "watched" && !check.isPart && (phase === "start" || phase === "change"),
  cached,
  passed: isMet(check, result),
  problems: listProblems(check, result).length,
  durationMs: result.durationMs,
});

/** A check that can use the network or the shell's variables may give different results for the same cache key. */
const isRepeatable = (check: Check) =>
  [check, ...(check.dependsOn ?? check.mayNeed ?? [])].every(
    ({ adHoc, network, env }) => !adHoc && !network && !env.length,
  );

/** Uses the change times of the tool and dependency folders, because any install or upgrade changes one of them. */
export function fingerprintEnvironment({ repository, sandbox, env, installed, readable }: WorkspaceConfig): unknown {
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
