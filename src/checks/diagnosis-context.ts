import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isWithin } from "../base/paths.ts";
import type { WorkspaceConfig } from "../workspace/workspace-config.ts";
import type { Check } from "./check.ts";
import { isBuildOutput } from "./check-dependencies.ts";
import type { DiagnosisContext } from "./diagnose.ts";
import type { ProjectFiles } from "./ecosystem.ts";
import { isManifest } from "./file-kinds.ts";
import { explainHiddenPath } from "./hidden-path.ts";
import { missingInstall } from "./install.ts";
import { listPackageNames } from "./setup-signs.ts";

const MAX_MANIFESTS = 30;

/** Gathers the facts about a project that are needed to tell a check that cannot run from one that fails. */
export async function createDiagnosisContext({
  workspaceConfig,
  files,
  checks,
}: {
  workspaceConfig: WorkspaceConfig;
  files: ProjectFiles;
  checks: Check[];
}): Promise<DiagnosisContext> {
  const inCheckout = (path: string) => join(workspaceConfig.repository.project.root, path);
  const isInTree = (path: string) => files.paths.some((tracked) => isWithin(tracked, path));

  const manifests = files.paths.filter(isManifest).slice(0, MAX_MANIFESTS);
  const declared = new Set(
    (await Promise.all(manifests.map(files.read))).flatMap(
      (text) => text?.toLowerCase().match(/(?<=^ {0,8}|["'])[@\w][\w./-]*/gm) ?? [],
    ),
  );
  const submodules = [...((await files.read(".gitmodules")) ?? "").matchAll(/^\s*path\s*=\s*(.+)$/gm)].map(
    ([, path = ""]) => path.trim(),
  );
  const isEmpty = (path: string) => !existsSync(inCheckout(path)) || !readdirSync(inCheckout(path)).length;
  const hasBuild = checks.some(({ kind }) => kind === "build");

  return {
    missingInstall: await missingInstall(files),
    isOffline: workspaceConfig.sandbox.guarantees.blocksNetwork,
    explainHiddenPath: (lines, folder) => explainHiddenPath(workspaceConfig, lines, folder),

    whyAbsent(path) {
      if (submodules.some((folder) => isWithin(path, folder) && isEmpty(folder))) return "submodule";
      if (/(^|\/)(\.\.|\.git|node_modules)(\/|$)/.test(path) || files.isInstalled(path) || isInTree(path))
        return undefined;

      // Copying build output would make it stale, and the check would then pass whatever the change did.
      if (hasBuild && isBuildOutput(path, files.paths)) return undefined;
      return existsSync(inCheckout(path)) ? "ignored" : undefined;
    },

    isUninstalled(name) {
      const isProjectModule = files.paths.some(
        (path) => `/${path}`.includes(`/${name}/`) || `/${path}`.includes(`/${name}.`),
      );
      const isInstalled = workspaceConfig.installed.some(({ path }) => files.isInstalled(`${path}/${name}`));
      return !isProjectModule && !isInstalled && listPackageNames(name).some((each) => declared.has(each));
    },

    findSourceRoot(module) {
      const pattern = new RegExp(`^((?:.*/)?src)/${module}(?:/__init__)?\\.py$`);
      const roots = files.paths.flatMap((path) => pattern.exec(path)?.[1] ?? []);
      // If src/ is itself a package, then the import is what is wrong.
      return roots.find((root) => !files.paths.includes(`${root}/__init__.py`));
    },
  };
}
