import type { DetectedCheck, ProjectFiles } from "../../ecosystem.ts";
import { isInside, nameFor, outermost, ownFoldersWith } from "../folders.ts";
import { inFolder, inSubshell, stepsOf, within } from "../shell.ts";
import { expandScripts } from "./expand.ts";
import { type Choice, type Context, type NodeKind, scriptChoice, toolChoice } from "./package-checks.ts";
import { managerOf, membersOf, type Package, readPackages } from "./packages.ts";
import { tsc } from "./tsc.ts";
import { describeTsconfig } from "./tsconfig.ts";

const KINDS: NodeKind[] = ["typecheck", "lint", "build", "test"];

const ownPackageFolders = (project: ProjectFiles) => ownFoldersWith(project.paths, /^package\.json$/);

export const rootPackages = (project: ProjectFiles) => readPackages(project, outermost(ownPackageFolders(project)));

export async function detectNode(project: ProjectFiles): Promise<DetectedCheck[]> {
  const roots = await rootPackages(project);
  if (!roots.length && project.paths.includes("tsconfig.json")) {
    const { hasReferences } = describeTsconfig(await project.read("tsconfig.json"));
    return [{ name: "typecheck", kind: "typecheck", command: hasReferences ? "tsc -b" : "tsc --noEmit" }];
  }

  const folders = roots.map(({ folder }) => folder);
  const checks: DetectedCheck[] = [];
  for (const root of roots) {
    const wanted = managerOf(project, root);
    // npm runs scripts on what any of the others installed into node_modules.
    const context: Context = { project, root, manager: project.hasProgram(wanted) ? wanted : "npm" };
    const own: DetectedCheck[] = [];

    for (const kind of KINDS) {
      const command = await commandFor(context, kind);
      const isRepeat = kind === "build" && own[0]?.kind === "typecheck" && (await onlyCompiles(command, project));
      if (command && !isRepeat) own.push({ name: nameFor(kind, root.folder, folders), kind, command });
    }
    checks.push(...own);
  }
  return checks;
}

const onlyCompiles = async (command: string | undefined, project: ProjectFiles) =>
  stepsOf(await expandScripts(command ?? "", project)).every(
    ({ text }) => tsc.uses.test(text) || /^(rm|rimraf|failed=\d|exit)\b/.test(text),
  );

/** The root's script, else the scripts of its packages, else a tool that is set up. */
async function commandFor(context: Context, kind: NodeKind): Promise<string | undefined> {
  const { project, root } = context;
  const rootScript = await scriptChoice(context, root, kind);
  if (rootScript) return inFolder(root.folder, rootScript.command);

  const members = await membersOf(project, root);
  const chosen = new Map<Package, Choice>();
  for (const member of members.length ? members : await installedBelow(context)) {
    const choice = (await scriptChoice(context, member, kind)) ?? (await toolChoice(context, member, kind));
    if (choice) chosen.set(member, choice);
  }

  const rootTool = await toolChoice(context, root, kind);
  const hasScripts = members.length > 0 && [...chosen.values()].some(({ script }) => script);
  // A root tsconfig without references is mostly a base for the packages' own.
  const isMereBase = kind === "typecheck" && members.length > 0 && chosen.size > 0 && !rootTool?.command.endsWith("-b");
  if (rootTool && !hasScripts && !isMereBase) return inFolder(root.folder, rootTool.command);

  return recursiveCommand(context, members, chosen) ?? oneAfterAnother(chosen);
}

/** Packages such as `client/` and `server/`, which are in use although no workspace lists them. */
function installedBelow({ project, root }: Context): Promise<Package[]> {
  const below = ownPackageFolders(project).filter((folder) => folder !== root.folder && isInside(root.folder, folder));
  const installed = below.filter((folder) => project.isInstalled(within(folder, "node_modules")));
  return readPackages(project, installed);
}

/** The package manager's own way, where that runs exactly the chosen scripts. */
function recursiveCommand({ root, manager }: Context, members: Package[], chosen: Map<Package, Choice>) {
  const [script, another] = new Set([...chosen.values()].map((choice) => choice.script ?? ""));
  if (!script || another !== undefined || !members.length) return undefined;
  if (members.some((member) => member.scripts.has(script) && !chosen.has(member))) return undefined;

  if (manager === "pnpm") return inFolder(root.folder, `pnpm -r --no-bail run ${script}`);
  if (manager !== "npm" || !root.manifest.workspaces.length) return undefined;
  return inFolder(root.folder, `npm run ${script} --workspaces --if-present`);
}

function oneAfterAnother(chosen: Map<Package, Choice>): string | undefined {
  const all = [...chosen];
  if (all.length <= 1) return all.map(([{ folder }, { command }]) => inFolder(folder, command))[0];

  // One red package must not hide the state of the others.
  const steps = all.map(([{ folder }, { command }]) => `${inSubshell(folder, command)} || failed=1`);
  return ["failed=0", ...steps, "exit $failed"].join("; ");
}
