import picomatch from "picomatch";
import { parse as parseYaml } from "yaml";
import { z } from "zod";
import type { ProjectFiles } from "../../ecosystem.ts";
import { findFoldersWith } from "../../folders.ts";
import { parseJsonAs } from "../../parsing/json.ts";
import { joinPath } from "../../parsing/shell.ts";

const table = z.record(z.string(), z.unknown()).catch({});
const globs = z.array(z.string());
const manifest = z.looseObject({
  name: z.string().catch(""),
  packageManager: z.string().catch(""),
  scripts: table,
  dependencies: table,
  devDependencies: table,
  optionalDependencies: table,
  workspaces: z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]),
});

export interface Package {
  folder: string;
  name: string;
  scripts: Map<string, string>;
  dependencies: string[];
  manifest: z.output<typeof manifest>;
}

export type PackageManager = "npm" | "pnpm" | "yarn" | "bun";

const LOCKFILES: [string, PackageManager][] = [
  ["pnpm-lock.yaml", "pnpm"],
  ["pnpm-workspace.yaml", "pnpm"],
  ["yarn.lock", "yarn"],
  ["bun.lock", "bun"],
  ["bun.lockb", "bun"],
];

export const findPackageFolders = (paths: string[]) => findFoldersWith(paths, /^package\.json$/);

export async function readPackage(project: Pick<ProjectFiles, "read">, folder: string): Promise<Package | undefined> {
  const parsed = parseJsonAs(manifest, await project.read(joinPath(folder, "package.json")));
  if (!parsed) return undefined;

  const scripts = Object.entries(parsed.scripts).filter((entry): entry is [string, string] => {
    return typeof entry[1] === "string";
  });
  const dependencies = Object.keys({ ...parsed.dependencies, ...parsed.devDependencies });
  return { folder, name: parsed.name, scripts: new Map(scripts), dependencies, manifest: parsed };
}

export async function readPackages(project: Pick<ProjectFiles, "read">, folders: string[]): Promise<Package[]> {
  const packages: (Package | undefined)[] = [];
  for (const folder of folders) packages.push(await readPackage(project, folder));
  return packages.filter((each) => each !== undefined);
}

/** The packages of the workspace whose root this is. */
export async function readWorkspaceMembers(project: ProjectFiles, root: Package): Promise<Package[]> {
  const declared = [...root.manifest.workspaces, ...(await readPnpmGlobs(project, root.folder))].filter(Boolean);
  const matches = (folder: string, glob: string) => picomatch.isMatch(folder, joinPath(root.folder, glob));
  const isMember = (folder: string) =>
    declared.some((glob) => !glob.startsWith("!") && matches(folder, glob)) &&
    !declared.some((glob) => glob.startsWith("!") && matches(folder, glob.slice(1)));

  const folders = findPackageFolders(project.paths).filter((folder) => folder !== root.folder && isMember(folder));
  return readPackages(project, folders);
}

async function readPnpmGlobs(project: ProjectFiles, folder: string): Promise<string[]> {
  const text = await project.read(joinPath(folder, "pnpm-workspace.yaml"));
  try {
    return z.object({ packages: globs }).parse(parseYaml(text ?? "", { logLevel: "error" })).packages;
  } catch {
    return [];
  }
}

/** The package manager that the project asks for, whether or not it is installed. */
export function detectPackageManager(project: ProjectFiles, root: Package): PackageManager {
  const named = (["npm", "pnpm", "yarn", "bun"] as const).find((name) =>
    root.manifest.packageManager.startsWith(`${name}@`),
  );
  return named ?? LOCKFILES.find(([file]) => project.paths.includes(joinPath(root.folder, file)))?.[1] ?? "npm";
}
