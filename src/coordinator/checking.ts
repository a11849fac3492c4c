import { statSync } from "node:fs";
import { join } from "node:path";
import { findCheckResult, keepCheckResult } from "../cache/check-results.ts";
import { type Check, type CheckResult, isMet, problemsOf } from "../checks/check.ts";
import { runCheck } from "../checks/run-check.ts";
import { version } from "../config/package-files.ts";
import { digest } from "../config/paths.ts";
import type { Ports } from "../executors/executor.ts";
import type { Site } from "../workspace/site.ts";
import type { Assignment, Records } from "./records.ts";

interface Checking {
  start: string;
  install: Ports["install"];
  /** The signal for a check on the start, and for one on a result. */
  signalFor(phase: "start" | "change"): AbortSignal;
}

/** The `check` port: each check runs once on each tree, across restarts too. */
export function checker(
  assignment: Assignment,
  records: Records,
  { start, install, signalFor }: Checking,
): Ports["check"] {
  const { goal, store, secrets } = assignment;
  const seen = new Map<string, CheckResult>();

  return async (check, tree, options) => {
    const ownKey = digest(JSON.stringify([goal.id, goal.createdAt, goal.spec.round, tree, check.command]));
    const known = options?.again ? undefined : seen.get(ownKey);
    if (known) return known;

    const phase = tree === start ? "start" : "change";
    const { site } = await install(tree);
    const sharedKey = isRepeatable(check)
      ? digest(JSON.stringify([tree, check.expanded, environmentOf(site)]))
      : undefined;
    // Only a baseline may come from another goal, and not when the user has mended something and asked again.
    const mayBorrow = sharedKey && phase === "start" && goal.spec.request.cache && goal.spec.round === 0;
    const stored = options?.again
      ? undefined
      : (findCheckResult(store, ownKey) ?? (mayBorrow ? findCheckResult(store, sharedKey) : undefined));

    if (!stored) records.record({ type: "check.started", name: check.name, command: check.command, phase });
    const result = stored ?? records.redact(await runCheck(check, { site, tree, secrets, signal: signalFor(phase) }));
    seen.set(ownKey, result);

    const { name, kind, role } = check;
    const outcome = {
      passed: isMet(check, result),
      problems: problemsOf(check, result).length,
      durationMs: result.durationMs,
    };
    records.write(() => {
      keepCheckResult(store, ownKey, result);
      if (sharedKey && !stored && isConclusive(result)) keepCheckResult(store, sharedKey, result);
      records.record({
        type: "check.finished",
        name,
        kind,
        phase,
        aimed: role !== "watched",
        cached: Boolean(stored),
        ...outcome,
      });
    });
    return result;
  };
}

/** A check that can see the network or the shell's variables depends on more than any key can hold. */
const isRepeatable = (check: Check) => !check.adHoc && !check.network && !check.env.length;

/** A run that names no file or test may have failed for a reason outside the tree. */
const isConclusive = (result: CheckResult) =>
  !result.timedOut && (result.passed || result.tests.length > 0 || result.findings.some(({ file }) => file));

/** Installing or upgrading anything adds or replaces an entry in one of these folders, which changes its time. */
function environmentOf({ repository, sandbox, env, installed }: Site): unknown {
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
  return [version(), repository.project.root, sandbox, env, installed, times];
}
