import { listProblems } from "../../../checks/check.ts";
import { isProgress } from "../../../checks/compare.ts";
import { Workspace } from "../../../workspace/workspace.ts";
import type { AttemptPorts } from "../../ports.ts";
import type { AttemptSpec } from "../../spec.ts";
import type { Executor } from "../executor.ts";
import { describeCrash, findFixers } from "./fixer.ts";

/**
 * Runs the TypeScript fixer and the linters' own fixes, without a model. A fixer's changes are kept only if they reduce
 * the findings.
 */
export const fixersExecutor: Executor = async (spec, ports) => {
  const { workspaceConfig } = await ports.install(spec.from);
  const signal = ports.deadline;
  const crashes: string[] = [];
  let tree = spec.from;

  for (const check of spec.checks.filter(({ role }) => role === "until")) {
    for (const fixer of findFixers(check, listProblems(check, await ports.check(check, tree)))) {
      const fixed = await Workspace.with(workspaceConfig, tree, { purpose: "work", signal }, async (workspace) => {
        const crash = describeCrash(fixer, await fixer.run(workspace, { timeoutMs: check.timeoutMs, signal }));
        if (crash) crashes.push(crash);
        return workspace.capture();
      });
      if (isProgress(check, await ports.check(check, tree), await ports.check(check, fixed))) tree = fixed;
    }
  }

  if (crashes.length && tree === spec.from) return { tree, report: crashes.join("; "), ending: "failed" };

  // Other fixers made progress, so no rejection would tell the user of these crashes.
  for (const message of crashes) ports.record({ type: "warning", message });
  return { tree, report: "", ending: "finished" };
};

export async function hasFixers(spec: Pick<AttemptSpec, "checks" | "start">, ports: AttemptPorts): Promise<boolean> {
  for (const check of spec.checks.filter(({ role }) => role === "until")) {
    if (findFixers(check, listProblems(check, await ports.check(check, spec.start))).length) return true;
  }
  return false;
}
