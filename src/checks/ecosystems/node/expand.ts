import { posix } from "node:path";
import picomatch from "picomatch";
import type { ProjectFiles } from "../../ecosystem.ts";
import { folderContains } from "../../folders.ts";
import { inSubshell, joinPath, replaceSteps, type ShellStep, shellQuote } from "../../parsing/shell.ts";
import { findPackageFolders, type Package, readPackage, readWorkspaceMembers } from "./packages.ts";
import { parseScriptCall, type ScriptCall } from "./script-call.ts";

/** Replaces calls of package scripts with their text. `active` holds the scripts being expanded, to stop recursion. */
export function expandScripts(command: string, project: ProjectFiles, folder = ".", active: string[] = []) {
  return replaceSteps(command, folder, (step) => expandStep(step, project, active));
}

async function expandStep(step: ShellStep, project: ProjectFiles, active: string[]): Promise<string | undefined> {
  const call = parseScriptCall(step);
  if (!call) return undefined;

  const commands: string[] = [];
  for (const target of await findTargetPackages(call, step, project)) {
    for (const name of call.scripts.flatMap((pattern) => findMatchingScripts(pattern, target))) {
      const id = `${target.folder} ${name}`;
      const body = active.includes(id) ? ":" : withHooks(target, name, call.args);
      const written = await expandScripts(body, project, target.folder, [...active, id]);
      commands.push(inSubshell(posix.relative(step.folder, target.folder) || ".", written));
    }
  }
  if (!commands.length) return undefined;

  const assignments = /^(\w+=("[^"]*"|'[^']*'|\S)*\s+)*/.exec(step.text)?.[0] ?? "";
  return assignments + commands.join(call.keepsGoing ? "; " : " && ");
}

async function findTargetPackages(
  { folder, members }: ScriptCall,
  step: ShellStep,
  project: ProjectFiles,
): Promise<Package[]> {
  const start = joinPath(step.folder, folder);
  const above = findPackageFolders(project.paths).filter((each) => folderContains(each, start));
  const nearest = await readPackage(project, above.find((each) => each === start) ?? deepest(above));
  if (!nearest || !members) return nearest ? [nearest] : [];

  const patterns = members.map((filter) => filter.replace(/^\.\.\.|\.\.\.$/g, ""));
  const included = patterns.filter((pattern) => !pattern.startsWith("!"));
  const excluded = patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => pattern.slice(1));
  const isAmong = (member: Package, among: string[]) =>
    among.some(
      (pattern) =>
        picomatch.isMatch(member.name, pattern || "*", { bash: true }) ||
        picomatch.isMatch(member.folder, joinPath(nearest.folder, pattern)),
    );

  const isWanted = (member: Package) => (!included.length || isAmong(member, included)) && !isAmong(member, excluded);
  return (await readWorkspaceMembers(project, nearest)).filter(isWanted);
}

const deepest = (folders: string[]) => folders.toSorted((a, b) => b.length - a.length)[0] ?? ".";

/**
 * pnpm accepts regular expressions. npm-run-all accepts globs, in which a colon separates names as a slash does in
 * paths.
 */
function findMatchingScripts(pattern: string, { scripts }: Package): string[] {
  const source = /^\/(.+)\/$/.exec(pattern)?.[1];
  if (source) return filterByRegExp(source, [...scripts.keys()]);
  if (!pattern.includes("*")) return scripts.has(pattern) ? [pattern] : [];

  const asPath = (name: string) => name.replaceAll(":", "/");
  return [...scripts.keys()].filter((name) => picomatch.isMatch(asPath(name), asPath(pattern)));
}

function filterByRegExp(source: string, names: string[]): string[] {
  try {
    return names.filter((name) => new RegExp(source).test(name));
  } catch {
    return [];
  }
}

function withHooks({ scripts }: Package, name: string, args: string[]): string {
  const main = [scripts.get(name), ...args.map(shellQuote)].join(" ");
  return [scripts.get(`pre${name}`), main, scripts.get(`post${name}`)].filter(Boolean).join(" && ");
}
