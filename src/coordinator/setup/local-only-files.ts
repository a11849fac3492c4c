import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isInstructionFile } from "../../attempt/executors/brief/instructions.ts";
import { isWithin } from "../../base/paths.ts";
import type { Check, CheckResult } from "../../checks/check.ts";
import { findMissingPaths } from "../../checks/diagnose.ts";
import type { ProjectFiles } from "../../checks/ecosystem.ts";
import { setupProblem } from "../../state/queue/ending.ts";
import type { InstalledPath } from "../../workspace/installed.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";

// A local workspace gets ignored files and installed dependencies from the user's checkout. A fleet's worker cannot.

const MAX_PATHS_NAMED = 5;
const EXPLANATION =
  "Submodules, ignored files, `copyFiles` and installed dependencies do not travel. Workers install a trusted project's dependencies. Have `setup` make anything else that is needed, or take `fleet` out of the settings.";

/** Finds instruction files, such as AGENTS.md, that are in the checkout but not in the tree. */
export function findLocalOnlyInstructions(
  { repository }: WorkspaceConfig,
  tree: readonly { path: string }[],
): { path: string }[] {
  const { root } = repository.project;
  const names = existsSync(root) ? readdirSync(root).filter(isInstructionFile) : [];
  return names.filter((name) => !tree.some(({ path }) => path === name)).map((path) => ({ path }));
}

export function describeLocalOnlyFiles(installed: { path: string }[]): string | undefined {
  if (!installed.length) return undefined;

  const named = installed.slice(0, MAX_PATHS_NAMED).map(({ path }) => path);
  const rest = installed.length > MAX_PATHS_NAMED ? ` and ${installed.length - MAX_PATHS_NAMED} more` : "";
  return `The fleet's workers do not get ${named.join(", ")}${rest}. ${EXPLANATION}`;
}

/** Explains a check that misses a local-only file. The worker cannot, because it does not know that the file exists. */
export function diagnoseLocalOnlyFile(
  check: Check,
  result: CheckResult,
  installed: InstalledPath[],
): string | undefined {
  const needed = findMissingPaths(result).find((path) => installed.some((each) => isWithin(path, each.path)));
  return (
    needed && `The check \`${check.command}\` needs ${needed}, which the fleet's workers do not get. ${EXPLANATION}`
  );
}

/**
 * Halts if the project needs git filters or unfetched files. A worker has neither, so it would see different content.
 */
export async function requireFleetCompatible(
  { repository, unfetched }: WorkspaceConfig,
  files: ProjectFiles,
): Promise<void> {
  const inTree = files.paths.filter((path) => basename(path) === ".gitattributes").map((path) => files.read(path));
  const own = readFileSync(join(repository.gitDir, "info/attributes"), "utf8");
  const filter = /^[^#\n]*\sfilter=(\S+)/m.exec([own, ...(await Promise.all(inTree))].join("\n"))?.[1];

  const lack = filter ? `its git filter ${filter}` : unfetched?.length && "the files that its partial clone lacks";
  if (lack)
    throw setupProblem(
      `The fleet's workers cannot work on this project without ${lack}. Take \`fleet\` out of the settings.`,
    );
}
