import { existsSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type CompilerInvocation, findInvocations } from "./command.ts";
import { loadCompiler } from "./compiler.ts";
import { openTypeScriptProject, type TypeScriptConfig, type TypeScriptProject } from "./project.ts";

interface ProjectSearch {
  root: string;
  command: string;
  fallbackCompiler: string;
}

/** Groups files by the TypeScript project that checks them. Only one project is open at a time, to limit memory. */
export function* assignFilesToProjects(
  files: string[],
  search: ProjectSearch,
): Generator<{ project: TypeScriptProject; files: string[] }> {
  const configs = findConfigs(files, search);
  const waiting = new Set(files);

  // Prefer a config that lists a file to one that only reaches it through an import.
  for (const mustList of [true, false]) {
    for (const config of configs) {
      const listed = new Set(config.parsed.fileNames);
      const wanted = [...waiting].filter((file) => !mustList || listed.has(file));
      if (wanted.length === 0) continue;

      const project = openTypeScriptProject(config);
      const owned = wanted.filter((file) => project.program().getSourceFile(file));
      for (const file of owned) waiting.delete(file);

      yield { project, files: owned };
      project.service.dispose();
    }
  }
}

/** Lists the configs that the command names, then those in parent folders, each with its project references. */
function findConfigs(files: string[], { root, command, fallbackCompiler }: ProjectSearch): TypeScriptConfig[] {
  const invocations = findInvocations(command, root);
  const configs = new Map<string, TypeScriptConfig>();

  function add(project: string, flags: string[]): void {
    const path = project.endsWith(".json") ? project : join(project, "tsconfig.json");
    if (configs.has(path) || !existsSync(path)) return;

    const config = readConfig(path, flags, fallbackCompiler);
    if (!config) return;

    configs.set(path, config);
    for (const reference of config.parsed.projectReferences ?? []) add(reference.path, flags);
  }

  for (const invocation of invocations) {
    const { folder, projects, flags } = invocation;
    const bare = readCommandLineConfig(invocation, fallbackCompiler);

    if (bare) configs.set(flags.join(" "), bare);
    else for (const project of projects.length > 0 ? projects : [folder]) add(project, flags);
  }

  for (const folder of listParentFolders(files, root)) {
    const others = readdirSync(folder).filter((name) => /^tsconfig\..+\.json$/.test(name));
    for (const name of ["tsconfig.json", ...others]) add(join(folder, name), invocations[0]?.flags ?? []);
  }

  return [...configs.values()];
}

function readConfig(path: string, flags: string[], fallbackCompiler: string): TypeScriptConfig | undefined {
  const folder = dirname(path);
  const ts = loadCompiler(folder, fallbackCompiler);
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
  const parsed = ts.getParsedCommandLineOfConfigFile(path, ts.parseCommandLine(flags).options, host);

  return parsed && { ts, folder, parsed };
}

/** When files are named on its command line, tsc reads no tsconfig. This builds the equivalent config. */
function readCommandLineConfig(
  { folder, projects, flags }: CompilerInvocation,
  fallbackCompiler: string,
): TypeScriptConfig | undefined {
  if (projects.length > 0 || !flags.some((word) => /\.[cm]?tsx?$/.test(word))) return undefined;

  const ts = loadCompiler(folder, fallbackCompiler);
  const parsed = ts.parseCommandLine(flags);
  const fileNames = parsed.fileNames.map((file) => resolve(folder, file));

  return { ts, folder, parsed: { ...parsed, fileNames } };
}

/** Deepest first, so that a package's config is preferred to the repository's. */
function listParentFolders(files: string[], root: string): string[] {
  const folders = new Set([root]);

  for (const file of files) {
    for (let folder = dirname(file); folder.length > root.length; folder = dirname(folder)) folders.add(folder);
  }

  return [...folders].sort((first, second) => second.length - first.length);
}
