// Decides which checks run before a check, in the same workspace.
import { UserError } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { type Check, type CheckResult, filterByStatus } from "./check.ts";
import { findMissingPaths, listErrorLines } from "./diagnose.ts";

/** The `checks` setting is valid YAML, but does not fit the project's checks. */
export class CheckSettingsError extends UserError {}

const BUILD_OUTPUT = /^(.*?\/)??(dist|build|out|lib)(?=\/)/;
const MISSING =
  /Cannot find (module|package)|Failed to (resolve|load) (entry|import|url)|No module named|ENOENT|No such file|: not found$/im;

/** Fills in `dependsOn` from the names in the settings. A check without that setting gets `mayNeed`. */
export function linkChecks(checks: Check[], getNames: (check: Check) => string[] | undefined): Check[] {
  function listDependencies(check: Check, chain: string[]): Check[] {
    return (getNames(check) ?? []).flatMap((name) => {
      const setting = `\`checks.${check.name}.dependsOn\``;
      if (chain.includes(name))
        throw new CheckSettingsError(
          `${setting} makes a circle: ${[...chain, name].join(" needs ")}. Remove one link.`,
        );

      const other = checks.find((each) => each.name === name);
      const known = checks.map((each) => each.name).join(", ");
      if (!other) throw new CheckSettingsError(`${setting} names "${name}", which is not one of the checks: ${known}.`);
      return [...listDependencies(other, [...chain, name]), other];
    });
  }

  const linked = checks.map((check) =>
    getNames(check) ? { ...check, dependsOn: [...new Set(listDependencies(check, [check.name]))] } : check,
  );
  return linked.map((check) => withPossibleBuilds(check, linked));
}

export function withPossibleBuilds(check: Check, projectChecks: Check[]): Check {
  if (check.dependsOn || check.kind === "build") return check;

  const builds = projectChecks
    .filter(({ kind, expanded }) => kind === "build" && !check.expanded.includes(expanded))
    .flatMap(({ dependsOn = [], ...build }) => [...dependsOn, build])
    .filter(({ name }, index, all) => name !== check.name && all.findIndex((each) => each.name === name) === index);
  return builds.length ? { ...check, mayNeed: builds } : check;
}

/** How many errors of a run are about a file or a module that does not exist. */
export const countMissingFiles = (result: CheckResult) =>
  result.passed ? 0 : listErrorLines(result).filter((line) => MISSING.test(line)).length;

/** Whether no test passed, and the run asked for a file in a folder such as dist/ that is not in the tree. */
export const onlyLacksBuildOutput = (result: CheckResult, paths: string[]) =>
  !filterByStatus(result.tests, "pass").length && findMissingPaths(result).some((path) => isBuildOutput(path, paths));

export function isBuildOutput(path: string, paths: string[]): boolean {
  const folder = BUILD_OUTPUT.exec(path)?.[0];
  return folder !== undefined && !paths.some((tracked) => isWithin(tracked, folder));
}
