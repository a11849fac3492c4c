import type { CheckKind } from "../../check.ts";
import type { CiEvidence, ProjectFiles } from "../../ecosystem.ts";
import { folderContains } from "../../folders.ts";
import {
  findSteps,
  inFolder,
  isUsableAsCheck,
  joinPath,
  parseSteps,
  programPattern,
  shellQuote,
  watchesOrRewrites,
} from "../../parsing/shell.ts";
import { expandScripts } from "./expand.ts";
import type { Package, PackageManager } from "./packages.ts";
import { tsc } from "./tsc.ts";
import { describeTsconfig, findTsconfig } from "./tsconfig.ts";

export type NodeCheckKind = Exclude<CheckKind, "other">;

export interface DetectionContext {
  project: ProjectFiles;
  /** The workspace's root, where tools are often installed for every package. */
  root: Package;
  manager: PackageManager;
  ci?: CiEvidence;
}

/** A command that checks one package. It runs in the package's folder. */
export interface PackageCheck {
  command: string;
  script?: string;
}

const SCRIPT_NAMES: Record<NodeCheckKind, string[]> = {
  typecheck: [
    "typecheck",
    "type-check",
    "check-types",
    "check:types",
    "types:check",
    "test:types",
    "test:typecheck",
    "lint:types",
    "ts:check",
    "tsc",
  ],
  lint: ["lint", "lint:check", "lint:ci", "test:lint", "eslint"],
  build: ["build"],
  test: ["test", "test:unit", "test:spec", "test:run", "test:ci", "tests-only"],
};

/** A script with one of these names counts only if all its steps run tools for that kind of check. */
const VAGUE_NAMES = ["check", "types"];
const TOOLS: Partial<Record<NodeCheckKind, RegExp>> = {
  typecheck: programPattern("(vue-)?tsc|tsgo|svelte-check|svelte-kit sync|astro check"),
  lint: programPattern("eslint|biome|oxlint|prettier"),
};
const USABLE_WITHOUT_FLAGS = programPattern("(vue-)?tsc|tsgo|eslint|biome|vitest|jest|node");
/** A step such as `npx npm@10 audit` downloads its program, which a check cannot do. */
const DOWNLOAD = /^(npx (-\S+ )*@?[^\s@]+@|(pnpm|yarn) dlx )/;
const MAX_FILES_READ = 10;

/** The package's own script for this kind of check. Of several, it is the first that CI runs. */
export async function findScriptCheck(
  context: DetectionContext,
  target: Package,
  kind: NodeCheckKind,
): Promise<PackageCheck | undefined> {
  const usable: PackageCheck[] = [];
  let fallback: PackageCheck | undefined;

  for (const script of [...SCRIPT_NAMES[kind], ...VAGUE_NAMES].filter((name) => target.scripts.has(name))) {
    const expanded = await expandScripts(`npm run ${script}`, context.project, target.folder);
    const steps = parseSteps(expanded);
    if (steps.every(({ words }) => /^(echo|exit|true|:)$/.test(words[0] ?? ""))) continue;
    if (VAGUE_NAMES.includes(script) && !steps.every(({ text }) => TOOLS[kind]?.test(text))) continue;
    if (kind === "typecheck" && (await compilesNoFiles(context.project, target, expanded))) continue;

    const check = { script, command: runScript(context.manager, script) };
    if (!isUsableAsCheck(expanded)) fallback ??= withoutWatchOrFixFlags(context, target, expanded);
    else if (steps.some(({ text }) => DOWNLOAD.test(text))) fallback ??= check;
    else usable.push(check);
  }

  for (const check of usable.length > 1 ? usable : [])
    if (await context.ci?.runs(inFolder(target.folder, check.command))) return check;
  return usable[0] ?? fallback;
}

const runScript = (manager: PackageManager, script: string) =>
  script === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${script}`;

async function compilesNoFiles(project: ProjectFiles, target: Package, expanded: string): Promise<boolean> {
  const compilers = findSteps(tsc.pattern, expanded);
  for (const { words, folder } of compilers) {
    const config = findTsconfig({ words, folder: joinPath(target.folder, folder) });
    if (!config || !describeTsconfig(await project.read(config)).isSolution) return false;
  }
  return compilers.length > 0;
}

/** Turns a script such as `eslint src --fix` into a usable check by dropping the flag. */
function withoutWatchOrFixFlags(
  context: DetectionContext,
  target: Package,
  expanded: string,
): PackageCheck | undefined {
  const [step, another] = parseSteps(expanded);
  const [tool = "", ...words] = step?.words ?? [];
  if (!step || another || step.folder !== "." || !USABLE_WITHOUT_FLAGS.test(tool)) return undefined;

  // The command is edited as text, because its quotes decide whether the shell or the tool expands a glob.
  const unwanted = words.filter((word) => watchesOrRewrites(step, word));
  const kept = step.text.split(" ").filter((word) => !unwanted.includes(word));
  return { command: [launchCommand(context, target, tool), ...kept.slice(1)].join(" ") };
}

/** Finds a tool that the package is configured for, although no script runs it. */
export async function findToolCheck(
  context: DetectionContext,
  target: Package,
  kind: NodeCheckKind,
): Promise<PackageCheck | undefined> {
  const { project, root } = context;
  const packageFiles = project.paths
    .filter((path) => folderContains(target.folder, path))
    .map((path) => (target.folder === "." ? path : path.slice(target.folder.length + 1)));
  const has = (name: RegExp) => packageFiles.some((path) => name.test(path));
  const dependsOn = (name: string) => [target, root].some(({ dependencies }) => dependencies.includes(name));
  const run = (tool: string, args: string) => ({ command: `${launchCommand(context, target, tool)} ${args}`.trim() });

  if (kind === "typecheck" && has(/^tsconfig\.json$/)) {
    const { hasReferences } = describeTsconfig(await project.read(joinPath(target.folder, "tsconfig.json")));
    return run(dependsOn("vue-tsc") ? "vue-tsc" : "tsc", hasReferences ? "-b" : "--noEmit");
  }

  if (kind === "lint") {
    const isReady = (tool: string, name: string) => dependsOn(name) || isInstalled(context, target, tool);
    if (has(/^biome\.jsonc?$/) && isReady("biome", "@biomejs/biome")) return run("biome", "lint");

    const hasConfig = has(/^(eslint\.config\.[cm]?[jt]s|\.eslintrc(\.\w+)?)$/) || "eslintConfig" in target.manifest;
    if (hasConfig && isReady("eslint", "eslint")) return run("eslint", ".");
  }

  const testFiles = packageFiles.filter((path) =>
    /(\.(test|spec)|(^|\/)(test|__tests__)\/.*)\.[cm]?[jt]sx?$/.test(path),
  );
  if (kind !== "test" || !testFiles.length) return undefined;
  if (dependsOn("vitest")) return run("vitest", "run");
  if (dependsOn("jest")) return run("jest", "");

  // Fixtures and helpers in a test folder do not import the runner, so files named like tests are read first.
  const isNamedAsTest = (path: string) => Number(/\.(test|spec)\./.test(path));
  const scripts = testFiles.toSorted((a, b) => isNamedAsTest(b) - isNamedAsTest(a)).slice(0, MAX_FILES_READ);
  const texts = await Promise.all(scripts.map((path) => project.read(joinPath(target.folder, path))));
  const imports = (runner: RegExp) => texts.some((text) => runner.test(text ?? ""));
  if (imports(/["']bun:test["']/)) return { command: "bun test" };
  if (scripts.some((path) => path.endsWith("js")) && imports(/["']node:test["']/)) return { command: "node --test" };
  // Bun's runner also provides `test` and `expect` without an import.
  return context.manager === "bun" && scripts.some(isNamedAsTest) ? { command: "bun test" } : undefined;
}

const isInstalled = ({ project, root }: DetectionContext, target: Package, tool: string) =>
  [target, root].some(({ folder }) => project.isInstalled(joinPath(folder, `node_modules/.bin/${tool}`)));

/**
 * Uses npx only for an installed tool. Otherwise npx would download it, and the package named `tsc` is not the
 * compiler.
 */
function launchCommand(context: DetectionContext, target: Package, tool: string): string {
  if (isInstalled(context, target, tool))
    return `${context.manager === "bun" && !context.project.hasProgram("npx") ? "bun x" : "npx"} ${tool}`;

  const isPlugAndPlay = context.project.isInstalled(joinPath(context.root.folder, ".pnp.cjs"));
  return isPlugAndPlay && tool !== "node" ? `yarn run --binaries-only --top-level ${tool}` : shellQuote(tool);
}
