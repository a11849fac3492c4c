// Finds the installs that the user has not run, and stops a goal that needs one but has no consent.

import { INSTALL_STEP } from "../../base/config/trust.ts";
import type { CheckResult } from "../../checks/check.ts";
import { isDependencyFile } from "../../checks/file-kinds.ts";
import { describeInstalls, hasLockChange, type Install, listAdded, listInstalls } from "../../checks/install.ts";
import { inSubshell } from "../../checks/parsing/shell.ts";
import { createProjectFiles } from "../../checks/project-files.ts";
import { setupProblem } from "../../state/queue/ending.ts";
import { onGitError, userGit } from "../../workspace/git/git.ts";
import type { Sandbox } from "../../workspace/sandbox/sandbox.ts";
import { Workspace } from "../../workspace/workspace.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";

const PROBE_TIMEOUT_MS = 2 * 60_000;

export async function findMissing(installs: Install[], config: WorkspaceConfig, tree: string, signal: AbortSignal) {
  const missing = new Set(installs.filter(({ isPresent }) => isPresent === false));
  const probes = installs.flatMap((install) =>
    typeof install.isPresent === "object" ? { install, probe: install.isPresent.probe } : [],
  );
  if (probes.length) {
    await Workspace.with(config, tree, { purpose: "checks", signal }, async (workspace) => {
      for (const { install, probe } of probes) {
        const result = await workspace.run(inSubshell(install.folder, probe), { timeoutMs: PROBE_TIMEOUT_MS, signal });
        if (result.exitCode !== 0) missing.add(install);
      }
    });
  }
  return installs.filter((install) => missing.has(install));
}

/**
 * The installs that the user has for other manifests than those of `head`. A goal that starts from the upstream, or from
 * another branch, may need versions that the checkout does not have.
 */
export async function findOutdated(
  installs: Install[],
  { repository, installed, env }: WorkspaceConfig,
  head: string | null,
): Promise<Install[]> {
  const present = installs.filter(({ isPresent }) => isPresent === true);
  if (!head || !present.length) return [];
  const checkedOut = await userGit(repository.project.root, env)(["rev-parse", "HEAD"]).catch(onGitError(head));
  if (checkedOut === head) return [];

  const paths = (await repository.changes(checkedOut, head)).map(({ path }) => path).filter(isDependencyFile);
  if (!paths.length) return [];
  const own = await listInstalls(createProjectFiles(repository, await repository.entries(checkedOut), installed, env));
  return present
    .filter((install) => listAdded(install, own).length || hasLockChange(install, paths))
    .map((install) => ({ ...install, isOutdated: true }));
}

/** Whether a failed check's output suggests that it lacks what this install provides. */
export function mayLack({ output, findings, tests }: CheckResult, { installer }: Install): boolean {
  const messages = [...findings, ...tests].map(({ message = "" }) => message);
  return [output, ...messages].some((text) => installer.missingSign.test(text));
}

/** Says what the user would agree to. */
export function describeInstallOffer(missing: Install[], { guarantees }: Sandbox): string {
  const where = guarantees.limitsHosts
    ? "in the sandbox, where it reaches only your package registries"
    : `${guarantees.confinesFiles ? "in the sandbox" : "with your own rights"}, with the whole network`;
  const problem = missing.every(({ isOutdated }) => isOutdated)
    ? "The goal starts from a commit with other dependencies than your checkout has."
    : "The project's dependencies are not installed.";
  return `${problem} goald can run \`${describeInstalls(missing)}\` on a copy of the project, ${where}. That runs the packages' install scripts, and does not change your checkout.`;
}

export const missingDependenciesProblem = (missing: Install[], sandbox: Sandbox) =>
  setupProblem(`${describeInstallOffer(missing, sandbox)} You can also install them yourself.`, [INSTALL_STEP]);
