import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { PERMISSION_MODES } from "../../base/config/permission-rule.ts";
import { loadProjectSettings } from "../../base/config/settings.ts";
import { isTrusted } from "../../base/config/trust.ts";
import { digest } from "../../base/digest.ts";
import { UserError } from "../../base/errors.ts";
import { quoteDescription, refuseMisplacedOptions, splitFrontMatter } from "../../base/front-matter.ts";
import { nextStep } from "../../base/next-step.ts";
import { packageFile } from "../../base/package-files.ts";
import { parseChoice } from "../../base/parse-units.ts";
import type { Paths } from "../../base/paths.ts";
import { didYouMean, normalizeName } from "../../base/suggest.ts";
import { readTextFile } from "../../base/text-file.ts";
import { parseYaml } from "../../base/yaml.ts";
import { parseTiming } from "../../state/schedules/cron.ts";
import { findProject } from "../../workspace/git/project.ts";
import type { Caller } from "../caller.ts";
import { type GoalOptions, OPTION_NAMES, parseGoalOptions } from "./options.ts";

export interface GoalFile {
  text: string;
  options: GoalOptions;
  schedule: { expression?: string; tz?: string; missed?: string };
  /** The digest that `goal trust` records for the file. Null if the file asks for nothing that needs trust. */
  trustDigest: string | null;
}

const SCHEDULE_KEYS = ["schedule", "tz", "timezone", "missed"];
const FILE_ONLY_KEYS = ["description", ...SCHEDULE_KEYS];
const MARKDOWN = /\.(md|markdown)$/i;

const widensPermissions = ({ network, mode, pr, untilMerged }: GoalOptions) =>
  network || pr || untilMerged || (mode !== undefined && mode !== "read-only");

const toText = (value: unknown) => (typeof value === "object" ? JSON.stringify(value) : String(value));

/** Reads a goal file: Markdown, with the goal's options as YAML front matter. */
export function readGoalFile(file: string): GoalFile {
  const content = readTextFile(file);
  const { matter, body: text, bodyLine } = splitFrontMatter(content, file);
  refuseMisplacedOptions(content, file, [...OPTION_NAMES, ...SCHEDULE_KEYS, "no-cache", "no-memory"]);
  const yaml = parseYaml(quoteSchedule(quoteDescription(matter)), file);
  const value = yaml.value ?? {};
  if (typeof value !== "object" || Array.isArray(value))
    throw yaml.errorAt([], "the front matter must hold `option: value` lines.");

  const errorAt = (key: string, problem: string) => yaml.errorAt([key], `${key}: ${problem}`);
  const entries = Object.entries(value).filter(([, inner]) => inner !== null);
  const fileOnly = new Map(
    entries
      .filter(([key]) => FILE_ONLY_KEYS.includes(normalizeName(key)))
      .map(([key, inner]) => [normalizeName(key), toText(inner)]),
  );
  const options = parseGoalOptions(Object.fromEntries(entries.filter(([key]) => !fileOnly.has(normalizeName(key)))), {
    errorAt,
    others: FILE_ONLY_KEYS,
  });

  if (fileOnly.has("tz") && fileOnly.has("timezone"))
    throw errorAt("timezone", "`tz` sets the same. Keep one of the two.");
  const schedule = {
    expression: fileOnly.get("schedule"),
    tz: fileOnly.get("tz") ?? fileOnly.get("timezone"),
    missed: fileOnly.get("missed"),
  };
  const checked = (key: string, check: () => unknown) => {
    try {
      if (fileOnly.has(key)) check();
    } catch (error) {
      throw error instanceof UserError ? errorAt(key, error.message) : error;
    }
  };
  for (const key of ["tz", "timezone"]) checked(key, () => parseTiming("@daily", schedule.tz));
  checked("schedule", () => parseTiming(schedule.expression ?? "", schedule.tz));
  checked("missed", () => parseChoice(schedule.missed, ["once", "skip"]));

  if (!text) throw new UserError(`${file}:${bodyLine}: the goal is empty. Write it below the front matter.`);
  return {
    text,
    options,
    schedule,
    trustDigest: schedule.expression || widensPermissions(options) ? digest(content) : null,
  };
}

/** Quotes a schedule such as `* * * * *` or `@daily`. People write these as in a crontab, but YAML rejects them. */
const quoteSchedule = (matter: string) =>
  matter.replace(/^(schedule[ \t]*:[ \t]+)([*@][^"\n]*?)(?<![ \t])([ \t]+#.*|[ \t]*)$/im, '$1"$2"');

export function listGoalFiles(folder: string): string[] {
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  return names
    .filter((name) => MARKDOWN.test(name) && !/^(\.|readme\.)/i.test(name))
    .sort()
    .map((name) => join(folder, name));
}

/**
 * Finds a goal file by path, or by name among the project's, the user's and the built-in files. Options that widen
 * permissions are dropped from a project's file until it is trusted.
 */
export async function openGoalFile(paths: Paths, { folder, env, warn }: Caller, nameOrPath: string): Promise<GoalFile> {
  const { root } = await findProject(folder, env);
  const known = [join(root, "goals"), join(dirname(paths.settings), "goals"), packageFile("goals")].flatMap(
    listGoalFiles,
  );
  const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1).replace(MARKDOWN, "");

  const path = resolve(folder, nameOrPath);
  const isPath = existsSync(path) && !statSync(path).isDirectory();
  const file = isPath
    ? path
    : known.find((each) => normalizeName(nameOf(each)) === normalizeName(nameOrPath.replace(MARKDOWN, "")));
  if (!file)
    throw new UserError(
      `There is no goal file "${nameOrPath}". ${didYouMean(nameOrPath, [...new Set(known.map(nameOf))])}`,
    );

  const read = readGoalFile(file);
  const isInProject = file.startsWith(`${root}/`) && !file.startsWith(`${packageFile("goals")}/`);
  if (
    !isInProject ||
    !widensPermissions(read.options) ||
    isTrusted(paths, root, { [relative(root, file)]: read.trustDigest })
  )
    return read;

  // A mode that is no looser than that of the settings needs no trust.
  const { network, pr, untilMerged, mode } = read.options;
  const { permissions } = await loadProjectSettings(paths, root, () => {});
  const isLooser = mode !== undefined && PERMISSION_MODES.indexOf(mode) > PERMISSION_MODES.indexOf(permissions.mode);
  const skipped = Object.entries({ network, mode: isLooser, pr, "until-merged": untilMerged }).flatMap(
    ([name, isOn]) => (isOn ? `\`${name}\`` : []),
  );
  if (skipped.length)
    warn(`Skipped ${skipped.join(", ")} in ${relative(root, file)}. Give that on the command line.`, [
      nextStep("To allow it for a file in goals/", "trust"),
    ]);
  return {
    ...read,
    options: { ...read.options, network: false, pr: false, untilMerged: false, mode: isLooser ? undefined : mode },
  };
}
