import { existsSync, readdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Invocation, invocationsIn } from "./command.ts";
import { loadCompiler } from "./compiler.ts";
import { type Config, openProject, type Project } from "./project.ts";

interface Search {
  root: string;
  command: string;
  fallbackCompiler: string;
}

/** Shares the files out among the projects that check them. One is open at a time, because programs are large. */
export function* projectsFor(files: string[], search: Search): Generator<{ project: Project; files: string[] }> {
  const configs = candidates(files, search);
  const waiting = new Set(files);

  // A config that lists a file has a better claim than one that only reaches it through an import.
  for (const mustList of [true, false]) {
    for (const config of configs) {
      const listed = new Set(config.parsed.fileNames);
      const wanted = [...waiting].filter((file) => !mustList || listed.has(file));
      if (wanted.length === 0) continue;

      const project = openProject(config);
      const owned = wanted.filter((file) => project.program().getSourceFile(file));
      for (const file of owned) waiting.delete(file);

      yield { project, files: owned };
      project.service.dispose();
    }
  }
}

/** The configs that the command names come first, then those above the files. Each brings its references. */
function candidates(files: string[], { root, command, fallbackCompiler }: Search): Config[] {
  const invocations = invocationsIn(command, root);
  const configs = new Map<string, Config>();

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
    const bare = withoutConfig(invocation, fallbackCompiler);

    if (bare) configs.set(flags.join(" "), bare);
    else for (const project of projects.length > 0 ? projects : [folder]) add(project, flags);
  }

  for (const folder of foldersAbove(files, root)) {
    const others = readdirSync(folder).filter((name) => /^tsconfig\..+\.json$/.test(name));
    for (const name of ["tsconfig.json", ...others]) add(join(folder, name), invocations[0]?.flags ?? []);
  }

  return [...configs.values()];
}

function readConfig(path: string, flags: string[], fallbackCompiler: string): Config | undefined {
  const folder = dirname(path);
  const ts = loadCompiler(folder, fallbackCompiler);
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
  const parsed = ts.getParsedCommandLineOfConfigFile(path, ts.parseCommandLine(flags).options, host);

  return parsed && { ts, folder, parsed };
}

/** Given files on its command line, the compiler reads no config at all. */
function withoutConfig({ folder, projects, flags }: Invocation, fallbackCompiler: string): Config | undefined {
  if (projects.length > 0 || !flags.some((word) => /\.[cm]?tsx?$/.test(word))) return undefined;

  const ts = loadCompiler(folder, fallbackCompiler);
  const parsed = ts.parseCommandLine(flags);
  const fileNames = parsed.fileNames.map((file) => resolve(folder, file));

  return { ts, folder, parsed: { ...parsed, fileNames } };
}

/** Deepest first, so that a package's config is preferred to the repository's. */
function foldersAbove(files: string[], root: string): string[] {
  const folders = new Set([root]);

  for (const file of files) {
    for (let folder = dirname(file); folder.length > root.length; folder = dirname(folder)) folders.add(folder);
  }

  return [...folders].sort((first, second) => second.length - first.length);
}
