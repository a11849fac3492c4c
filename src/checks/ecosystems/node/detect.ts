import type { CiEvidence, DetectedCheck, ProjectFiles } from "../../ecosystem.ts";
import { findProjectFolders, folderContains, outermostFolders, qualifyCheckName } from "../../folders.ts";
import { inFolder, inSubshell, joinPath, parseSteps } from "../../parsing/shell.ts";
import { expandScripts } from "./expand.ts";
import {
  type DetectionContext,
  findScriptCheck,
  findToolCheck,
  type NodeCheckKind,
  type PackageCheck,
} from "./package-checks.ts";
import { detectPackageManager, type Package, readPackages, readWorkspaceMembers } from "./packages.ts";
import { tsc } from "./tsc.ts";
import { describeTsconfig } from "./tsconfig.ts";

const KINDS: NodeCheckKind[] = ["typecheck", "lint", "build", "test"];

const findOwnPackageFolders = (project: ProjectFiles) => findProjectFolders(project.paths, /^package\.json$/);

export const readRootPackages = (project: ProjectFiles) =>
  readPackages(project, outermostFolders(findOwnPackageFolders(project)));

export async function detectNode(project: ProjectFiles, ci?: CiEvidence): Promise<DetectedCheck[]> {
  const roots = await readRootPackages(project);
  if (!roots.length && project.paths.includes("tsconfig.json")) {
    const { hasReferences } = describeTsconfig(await project.read("tsconfig.json"));
    return [{ name: "typecheck", kind: "typecheck", command: hasReferences ? "tsc -b" : "tsc --noEmit" }];
  }

  const folders = roots.map(({ folder }) => folder);
  const checks: DetectedCheck[] = [];
  for (const root of roots) {
    const wanted = detectPackageManager(project, root);
    // If the project's package manager is missing, npm can run the scripts on the same node_modules.
    const context: DetectionContext = { project, root, ci, manager: project.hasProgram(wanted) ? wanted : "npm" };
    const rootChecks: DetectedCheck[] = [];

    for (const kind of KINDS) {
      const command = await chooseCommand(context, kind);
      const isRepeat =
        kind === "build" && rootChecks[0]?.kind === "typecheck" && (await onlyCompiles(command, project));
      if (command && !isRepeat) rootChecks.push({ name: qualifyCheckName(kind, root.folder, folders), kind, command });
    }
    checks.push(...rootChecks);
  }
  return checks;
}

const onlyCompiles = async (command: string | undefined, project: ProjectFiles) =>
  parseSteps(await expandScripts(command ?? "", project)).every(
    ({ text }) => tsc.pattern.test(text) || /^(rm|rimraf|failed=\d|exit)\b/.test(text),
  );

/** Prefers the root's script, then the scripts of its packages, then a tool that the project is configured for. */
async function chooseCommand(context: DetectionContext, kind: NodeCheckKind): Promise<string | undefined> {
  const { project, root } = context;
  const rootScript = await findScriptCheck(context, root, kind);
  if (rootScript) return inFolder(root.folder, rootScript.command);

  const members = await readWorkspaceMembers(project, root);
  const chosen = new Map<Package, PackageCheck>();
  for (const member of members.length ? members : await findInstalledSubpackages(context)) {
    const choice = (await findScriptCheck(context, member, kind)) ?? (await findToolCheck(context, member, kind));
    if (choice) chosen.set(member, choice);
  }

  const rootTool = await findToolCheck(context, root, kind);
  const hasScripts = members.length > 0 && [...chosen.values()].some(({ script }) => script);
  // A root tsconfig without references is usually only a base for the packages' own configs.
  const isBaseConfig =
    kind === "typecheck" && members.length > 0 && chosen.size > 0 && !rootTool?.command.endsWith("-b");
  if (rootTool && !hasScripts && !isBaseConfig) return inFolder(root.folder, rootTool.command);

  return recursiveCommand(context, members, chosen) ?? joinCommands(chosen);
}

/** Finds packages such as `client/` and `server/` that have dependencies installed although no workspace lists them. */
function findInstalledSubpackages({ project, root }: DetectionContext): Promise<Package[]> {
  const below = findOwnPackageFolders(project).filter(
    (folder) => folder !== root.folder && folderContains(root.folder, folder),
  );
  const installed = below.filter((folder) => project.isInstalled(joinPath(folder, "node_modules")));
  return readPackages(project, installed);
}

/** The package manager's command for all workspace packages, if it would run exactly the chosen scripts. */
function recursiveCommand({ root, manager }: DetectionContext, members: Package[], chosen: Map<Package, PackageCheck>) {
  const [script, another] = new Set([...chosen.values()].map((choice) => choice.script ?? ""));
  if (!script || another !== undefined || !members.length) return undefined;
  if (members.some((member) => member.scripts.has(script) && !chosen.has(member))) return undefined;

  if (manager === "pnpm") return inFolder(root.folder, `pnpm -r --no-bail run ${script}`);
  if (manager !== "npm" || !root.manifest.workspaces.length) return undefined;
  return inFolder(root.folder, `npm run ${script} --workspaces --if-present`);
}

function joinCommands(chosen: Map<Package, PackageCheck>): string | undefined {
  const all = [...chosen];
  if (all.length <= 1) return all.map(([{ folder }, { command }]) => inFolder(folder, command))[0];

  // Every package runs even after one fails, so that a failure does not hide the others' results.
  const steps = all.map(([{ folder }, { command }]) => `${inSubshell(folder, command)} || failed=1`);
  return ["failed=0", ...steps, "exit $failed"].join("; ");
}
