import { posix } from "node:path";
import type { CheckKind } from "../../check.ts";
import type { DetectedCheck, Ecosystem, ProjectFiles } from "../../ecosystem.ts";
import { flagValue, inSubshell, isUsableAsCheck, joinPath, replaceSteps, type ShellStep } from "../../parsing/shell.ts";
import { FILE_NAMES, type Makefile, parseMakefile, substitute } from "./makefile.ts";

const TARGETS: Record<string, CheckKind> = { typecheck: "typecheck", lint: "lint", build: "build", test: "test" };

export const make: Ecosystem = {
  name: "make",
  isFallback: true,
  rival: "cmake",
  expand: (command, project) => expandTargets(command, project, ".", []),

  async detect(project, ci) {
    const { rules } = await readMakefile(project, ".");

    // By convention `check` runs the tests. If there is also a `test` target, `check` counts only if it has its own
    // recipe, or if CI runs it instead.
    const addsSomething = rules.get("check")?.recipe.length || !rules.has("test");
    const targets = { ...TARGETS };
    if (addsSomething) targets.check = rules.has("test") ? "other" : "test";
    if (rules.has("check") && (await ci?.runs("make check")) && !(await ci?.runs("make test"))) targets.check = "test";

    const checks: DetectedCheck[] = [];
    for (const [name, kind] of Object.entries(targets).filter(([name]) => rules.has(name))) {
      const command = `make ${name}`;
      if (isUsableAsCheck(await expandTargets(command, project, ".", []))) checks.push({ name, kind, command });
    }
    return checks;
  },
};

async function readMakefile(project: ProjectFiles, folder: string, name?: string): Promise<Makefile> {
  const file = (name ? [name] : FILE_NAMES)
    .map((each) => joinPath(folder, each))
    .find((path) => project.paths.includes(path));
  const text = (file && (await project.read(file))) ?? "";
  return parseMakefile(text);
}

/** Replaces calls of make with their recipes. `active` holds the targets being expanded, to stop recursion. */
function expandTargets(command: string, project: ProjectFiles, folder: string, active: string[]): Promise<string> {
  return replaceSteps(command, folder, (step) => expandStep(step, project, active));
}

async function expandStep(step: ShellStep, project: ProjectFiles, active: string[]): Promise<string | undefined> {
  const [program = "", ...words] = step.words.filter((word) => !/^\w+=/.test(word));
  if (!/^g?make$/.test(program)) return undefined;

  const folder = joinPath(step.folder, flagValue(words, "-C", "--directory") ?? ".");
  const makefile = await readMakefile(project, folder, flagValue(words, "-f", "--file"));
  const named = words.filter((word, index) => !/^(-|\d+$)/.test(word) && !/^-[Cf]$/.test(words[index - 1] ?? ""));
  const targets = named.length ? named : [...makefile.rules.keys()].filter((name) => !/^\.|%/.test(name)).slice(0, 1);
  if (!targets.length || !targets.every((target) => makefile.rules.has(target))) return undefined;

  const ids = targets.map((target) => `${folder} ${target}`);
  const done = new Set(targets.filter((target) => active.includes(`${folder} ${target}`)));
  const lines = targets.flatMap((target) => collectRecipe(target, makefile, done));

  const written = await expandTargets(lines.join(" && ") || ":", project, folder, [...active, ...ids]);
  return inSubshell(posix.relative(step.folder, folder) || ".", written);
}

/** The commands of a target's prerequisites, then its own. Each target is included once. */
function collectRecipe(target: string, makefile: Makefile, done: Set<string>): string[] {
  const rule = makefile.rules.get(target);
  if (!rule || done.has(target)) return [];
  done.add(target);

  const own = rule.recipe
    .map((line) =>
      substitute(line, makefile)
        .replaceAll("$$", "$")
        .replace(/^[\s@+-]+/, ""),
    )
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => inSubshell(".", line));
  return [...rule.prerequisites.flatMap((each) => collectRecipe(each, makefile, done)), ...own];
}
