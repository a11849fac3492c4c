import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import picomatch from "picomatch";
import { UserError } from "../base/errors.ts";
import { nextStep } from "../base/next-step.ts";
import { packageFile } from "../base/package-files.ts";
import { type Paths, projectFolder } from "../base/paths.ts";
import { findNearestName } from "../base/suggest.ts";
import type { Caller } from "../operations/caller.ts";
import { findProject } from "../workspace/git/project.ts";
import { type EvalCase, findCaseFile, readCase } from "./case.ts";

export interface Suite {
  name: string;
  folder: string;
  cases: EvalCase[];
}

const BUILT_IN_SUITES = ["harness", "tasks"];
export const MAX_CASES = 2000;

export const GET_MORE_CASES = [
  nextStep("To make cases from this project's commits", "mineCases"),
  nextStep("To make one from a goal", "captureCase", "<goal>"),
];

/** A project's own cases are kept in the state folder, where no agent can read them. */
export const ownSuiteFolder = async (paths: Paths, { folder, env }: Caller) =>
  join(projectFolder(paths, (await findProject(folder, env)).root), "own");

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
const looksLikeCase = (folder: string) => Boolean(findCaseFile(folder)) || isFolder(join(folder, "repo"));

/**
 * Opens a folder of cases, one case, or a suite by name. `only` holds globs for the names or labels of the cases to
 * keep.
 */
export async function openSuite(paths: Paths, caller: Caller, given: string, only: string[] = []): Promise<Suite> {
  const path = await locateSuite(paths, caller, given);
  if (given === "own" && !existsSync(path)) return { name: given, folder: path, cases: [] };
  if (!isFolder(path))
    throw new UserError(`There is no suite "${given}". Name a folder of cases, or one of: harness, tasks, own.`);

  const folder = realpathSync(path);
  const folders = findCaseFile(folder) ? [folder] : listCaseFolders(folder);
  if (folders.length > MAX_CASES)
    throw new UserError(`${given} has more than the limit of ${MAX_CASES} cases. Split it into suites.`);

  const isWanted = picomatch(only.length ? only : "*", { dot: true });
  const cases = folders.map(readCase).filter(({ name, labels }) => [name, ...labels].some((word) => isWanted(word)));
  return { name: given === "own" ? given : basename(folder), folder, cases };
}

const listCaseFolders = (folder: string) =>
  readdirSync(folder)
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .map((name) => join(folder, name))
    .filter((inner) => isFolder(inner) && looksLikeCase(inner));

/** Many projects have a folder called tasks. Unless it holds cases, the name means the built-in suite. */
async function locateSuite(paths: Paths, caller: Caller, given: string): Promise<string> {
  const local = resolve(caller.folder, given);
  if (isFolder(local) && listCaseFolders(local).length && given !== "own") return local;
  if (BUILT_IN_SUITES.includes(given)) return packageFile("evals", given);
  return given === "own" ? ownSuiteFolder(paths, caller) : local;
}

/** A scripted suite brings its own model and settings, so the user's are not read. */
export const isScripted = ({ cases }: Suite) => cases.length > 0 && cases.every(({ scenario }) => scenario);

/** Like `openSuite`, but a suite without cases is an error. */
export async function openNonEmptySuite(
  paths: Paths,
  caller: Caller,
  given: string,
  only: string[] = [],
): Promise<Suite> {
  const suite = await openSuite(paths, caller, given, only);
  if (suite.cases.length) return suite;

  const names = only.length ? (await openSuite(paths, caller, given)).cases.map(({ name }) => name) : [];
  if (names.length) {
    const nearest = findNearestName(only[0] ?? "", names);
    const hint = nearest ? `Did you mean "${nearest}"?` : `The cases are the folders in ${suite.folder}.`;
    throw new UserError(`--only: no case of ${suite.name} has that name or label. ${hint}`);
  }
  throw new UserError(`${suite.name} has no cases to run. A case is a folder with a case.yaml.`, GET_MORE_CASES);
}
