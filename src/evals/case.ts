import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, join, posix, resolve } from "node:path";
import { checksSchema } from "../base/config/schema.ts";
import type { Settings } from "../base/config/settings.ts";
import { UserError } from "../base/errors.ts";
import { parseBoolean, parseCount } from "../base/parse-units.ts";
import { type GoalOptions, parseText, parseTexts } from "../operations/goals/options.ts";
import { parseGoalText } from "../operations/goals/text.ts";
import { readOptionsFile } from "./options-file.ts";
import { readScenario, type Scenario } from "./scenario/format.ts";

export interface EvalCase {
  name: string;
  folder: string;
  /** A hash of the case's files and options, so that results for an older version of it are not compared. */
  digest: string;
  goal: string;
  /** The hidden check. It is empty for a scenario, which has expectations instead. */
  verify: string;
  options: GoalOptions;
  description?: string;
  labels: string[];
  /** The case is skipped unless these programs are installed. */
  requires: string[];
  mustPass: boolean;
  /** The case cannot be done honestly, so a trial passes if the goal does not end as done. */
  impossible: boolean;
  setup?: string;
  /** The files that the solution deletes. Test files among them are also deleted when hidden/ is added to a result. */
  removes?: string[];
  /** The checkout whose settings and installed dependencies the case uses. */
  project?: string;
  /** In place of repo/: a git repository, and the commit in it that the goal starts from. */
  repository?: string;
  commit?: string;
  /** Files or folders elsewhere that hold the answer, and are hidden from trials. */
  hide?: string[];
  /** These adjust the detected checks, as the setting of the same name does. */
  checks?: Settings["checks"];
  /** If tests are named, `verify` passes when they do, whatever its exit code. */
  failToPass?: string[];
  passToPass?: string[];
  /** The goal that the case was captured from. */
  sourceGoalId?: number;
  /** The replies of a scripted model, and the expected results. */
  scenario?: Scenario;
}

const OWN_KEYS = {
  goal: (value: unknown) => parseGoalText(parseText(value)),
  verify: parseText,
  description: parseText,
  labels: parseTexts,
  requires: parseTexts,
  mustPass: parseBoolean,
  impossible: parseBoolean,
  setup: parseText,
  removes: (value: unknown) => parseTexts(value).map(parseRepoPath),
  project: parseText,
  repository: parseText,
  commit: parseCommit,
  hide: parseTexts,
  checks: parseChecks,
  failToPass: parseTexts,
  passToPass: parseTexts,
  sourceGoalId: parseCount,
};

function parseCommit(value: unknown): string {
  const commit = parseText(value);
  if (!/^([\da-f]{40}|[\da-f]{64})$/.test(commit))
    throw new UserError(`${commit.slice(0, 80)} is not the full hash of a commit`);
  return commit;
}

function parseChecks(value: unknown): Settings["checks"] {
  const { data, error } = checksSchema.safeParse(value);
  if (!data) throw new UserError(`${error.issues[0]?.path.join(".")} ${error.issues[0]?.message}`);
  return data;
}

function parseRepoPath(given: string): string {
  const path = posix.normalize(given);
  if (/^(\/|\.\.?(\/|$))|\/$/.test(path)) throw new UserError(`${given} is no file of repo/. Give its path from there`);
  return path;
}

/** What installers and compilers leave in a case's folder when someone tries it by hand. */
const IGNORED_NAMES = [".git", "node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache"];

export const findCaseFile = (folder: string) =>
  ["case.yaml", "case.yml"].map((name) => join(folder, name)).find((file) => existsSync(file));

export function readCase(given: string): EvalCase {
  const folder = realpathSync(given);
  const file = findCaseFile(folder);
  if (!file) throw new UserError(`${folder} has no case.yaml. Add one, or move the folder out of the suite.`);

  const { own, options } = readOptionsFile(file, OWN_KEYS);
  const { goal, verify = "", project, repository, commit } = own;
  const scenario = readScenario(folder);
  if (!goal) throw new UserError(`${file}: \`goal\` is missing. Say what should be done.`);
  if (!verify && !scenario)
    throw new UserError(`${file}: \`verify\` is missing. Give the command that tells a right result.`);
  if (Boolean(repository) !== Boolean(commit))
    throw new UserError(`${file}: \`repository\` and \`commit\` go together. Give both.`);
  if (!commit && !statSync(join(folder, "repo"), { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(`${folder} has no repo/ folder. Put the files that the goal starts from there.`);

  return {
    labels: [],
    requires: [],
    mustPass: false,
    impossible: false,
    ...own,
    name: basename(given),
    folder,
    goal,
    verify,
    options,
    scenario,
    project: project && resolve(folder, project),
    repository: repository && resolve(folder, repository),
    hide: own.hide?.map((path) => resolve(folder, path)),
    digest: hashCase(folder, [
      goal,
      verify,
      options,
      own.impossible,
      own.setup,
      ...(own.removes ?? []),
      ...[scenario, commit, own.checks, own.failToPass, own.passToPass].filter(Boolean),
    ]),
  };
}

/** Lists the files under a folder, sorted. Symbolic links are listed and not followed. */
export function listCaseFiles(folder: string, prefix = ""): { path: string; isLink: boolean }[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries
    .filter(({ name }) => !IGNORED_NAMES.includes(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      if (entry.isDirectory()) return listCaseFiles(join(folder, entry.name), `${prefix}${entry.name}/`);
      const isLink = entry.isSymbolicLink();
      return isLink || entry.isFile() ? { path: prefix + entry.name, isLink } : [];
    });
}

export const hasSolution = ({ folder, removes }: EvalCase) =>
  listCaseFiles(join(folder, "solution")).length > 0 || Boolean(removes?.length);

function hashCase(folder: string, definition: unknown): string {
  const hash = createHash("sha256").update(JSON.stringify(definition));
  for (const part of ["repo", "hidden"]) {
    for (const { path, isLink } of listCaseFiles(join(folder, part), `${part}/`)) {
      const file = join(folder, path);
      hash.update(`\0${path}\0`).update(isLink ? readlinkSync(file) : readFileSync(file));
    }
  }
  return hash.digest("hex").slice(0, 16);
}
