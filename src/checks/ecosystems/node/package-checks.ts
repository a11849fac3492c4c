import type { CheckKind } from "../../check.ts";
import type { ProjectFiles } from "../../ecosystem.ts";
import { isInside } from "../folders.ts";
import { isFitToCheck, program, quote, stepsOf, stepsUsing, watchesOrRewrites, within } from "../shell.ts";
import { expandScripts } from "./expand.ts";
import type { Manager, Package } from "./packages.ts";
import { tsc } from "./tsc.ts";
import { describeTsconfig, tsconfigOf } from "./tsconfig.ts";

export type NodeKind = Exclude<CheckKind, "other">;

export interface Context {
  project: ProjectFiles;
  /** The workspace's root, where tools are often installed for every package. */
  root: Package;
  manager: Manager;
}

/** A way to check one package, from its own folder. */
export interface Choice {
  command: string;
  script?: string;
}

const SCRIPT_NAMES: Record<NodeKind, string[]> = {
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
  test: ["test", "test:unit", "test:spec", "test:run", "test:ci"],
};

/** Scripts with vague names count by what they run. */
const VAGUE_NAMES = ["check", "types"];
const TOOLS: Partial<Record<NodeKind, RegExp>> = {
  typecheck: program("(vue-)?tsc|tsgo|svelte-check|svelte-kit sync|astro check"),
  lint: program("eslint|biome|oxlint|prettier"),
};
const TAMEABLE = program("(vue-)?tsc|tsgo|eslint|biome|vitest|jest|node");
const MOST_READ = 10;

/** The package's own script for this kind of check. */
export async function scriptChoice(context: Context, target: Package, kind: NodeKind): Promise<Choice | undefined> {
  let tamed: Choice | undefined;

  for (const script of [...SCRIPT_NAMES[kind], ...VAGUE_NAMES].filter((name) => target.scripts.has(name))) {
    const expanded = await expandScripts(`npm run ${script}`, context.project, target.folder);
    const steps = stepsOf(expanded);
    if (steps.every(({ words }) => /^(echo|exit|true|:)$/.test(words[0] ?? ""))) continue;
    if (VAGUE_NAMES.includes(script) && !steps.every(({ text }) => TOOLS[kind]?.test(text))) continue;
    if (kind === "typecheck" && (await looksAtNothing(context.project, target, expanded))) continue;

    if (isFitToCheck(expanded)) return { script, command: runScript(context.manager, script) };
    tamed ??= withoutUnfitFlags(context, target, expanded);
  }
  return tamed;
}

const runScript = (manager: Manager, script: string) =>
  script === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${script}`;

async function looksAtNothing(project: ProjectFiles, target: Package, expanded: string): Promise<boolean> {
  const compilers = stepsUsing(tsc.uses, expanded);
  for (const { words, folder } of compilers) {
    const config = tsconfigOf({ words, folder: within(target.folder, folder) });
    if (!config || !describeTsconfig(await project.read(config)).isSolution) return false;
  }
  return compilers.length > 0;
}

/** `eslint src --fix` still says what the project wants linted. */
function withoutUnfitFlags(context: Context, target: Package, expanded: string): Choice | undefined {
  const [step, another] = stepsOf(expanded);
  const [tool = "", ...words] = step?.words ?? [];
  if (!step || another || step.folder !== "." || !TAMEABLE.test(tool)) return undefined;

  // Words stay as they were written, since quotes decide who expands a glob.
  const unfit = words.filter((word) => watchesOrRewrites(step, word));
  const kept = step.text.split(" ").filter((word) => !unfit.includes(word));
  return { command: [launch(context, target, tool), ...kept.slice(1)].join(" ") };
}

/** A tool that the package is set up for, though no script runs it. */
export async function toolChoice(context: Context, target: Package, kind: NodeKind): Promise<Choice | undefined> {
  const { project, root } = context;
  const own = project.paths
    .filter((path) => isInside(target.folder, path))
    .map((path) => (target.folder === "." ? path : path.slice(target.folder.length + 1)));
  const has = (name: RegExp) => own.some((path) => name.test(path));
  const dependsOn = (name: string) => [target, root].some(({ dependencies }) => dependencies.includes(name));
  const run = (tool: string, args: string) => ({ command: `${launch(context, target, tool)} ${args}`.trim() });

  if (kind === "typecheck" && has(/^tsconfig\.json$/)) {
    const { hasReferences } = describeTsconfig(await project.read(within(target.folder, "tsconfig.json")));
    return run(dependsOn("vue-tsc") ? "vue-tsc" : "tsc", hasReferences ? "-b" : "--noEmit");
  }

  if (kind === "lint") {
    const isReady = (tool: string, name: string) => dependsOn(name) || isInstalled(context, target, tool);
    if (has(/^biome\.jsonc?$/) && isReady("biome", "@biomejs/biome")) return run("biome", "lint");

    const hasConfig = has(/^(eslint\.config\.[cm]?[jt]s|\.eslintrc(\.\w+)?)$/) || "eslintConfig" in target.manifest;
    if (hasConfig && isReady("eslint", "eslint")) return run("eslint", ".");
  }

  const testFiles = own.filter((path) => /(\.(test|spec)|(^|\/)(test|__tests__)\/.*)\.[cm]?[jt]sx?$/.test(path));
  if (kind !== "test" || !testFiles.length) return undefined;
  if (dependsOn("vitest")) return run("vitest", "run");
  if (dependsOn("jest")) return run("jest", "");

  // Fixtures and shared code lie among the tests, and import no runner.
  const isNamedAsTest = (path: string) => Number(/\.(test|spec)\./.test(path));
  const scripts = testFiles.filter((path) => path.endsWith("js")).sort((a, b) => isNamedAsTest(b) - isNamedAsTest(a));
  const texts = await Promise.all(scripts.slice(0, MOST_READ).map((path) => project.read(within(target.folder, path))));
  return texts.some((text) => /["']node:test["']/.test(text ?? "")) ? { command: "node --test" } : undefined;
}

const isInstalled = ({ project, root }: Context, target: Package, tool: string) =>
  [target, root].some(({ folder }) => project.isInstalled(within(folder, `node_modules/.bin/${tool}`)));

/** npx would download a program that is not installed, and what the registry calls `tsc` is not the compiler. */
function launch(context: Context, target: Package, tool: string): string {
  if (isInstalled(context, target, tool)) return `npx ${tool}`;

  const isPlugAndPlay = context.project.isInstalled(within(context.root.folder, ".pnp.cjs"));
  return isPlugAndPlay && tool !== "node" ? `yarn run --binaries-only --top-level ${tool}` : quote(tool);
}
