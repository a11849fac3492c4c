import { dirname } from "node:path";
import { formatDuration } from "../base/units.ts";
import { type Check, type CheckResult, filterByStatus, OTHER_STEP_FAILS } from "./check.ts";
import { isSourceFile } from "./file-kinds.ts";
import { MISSING_PART, NO_PROGRAM, NOT_DOWNLOADED } from "./setup-signs.ts";

/** What the diagnosis needs to know about the project and the sandbox. */
export interface DiagnosisContext {
  /** Why the workspace lacks this path. Undefined if the file simply does not exist yet. */
  whyAbsent(path: string): "ignored" | "submodule" | undefined;
  /** Finds a path in these lines that the sandbox hides, and says what to do. Relative paths start at `folder`. */
  explainHiddenPath(lines: string[], folder?: string): string | undefined;
  /** Whether a manifest asks for this package, and it is not installed. */
  isUninstalled(name: string): boolean;
  /** The folder, such as `src`, that holds the project's own Python package of this name. */
  findSourceRoot(module: string): string | undefined;
  /** The command that installs dependencies, if none are installed. */
  missingInstall: string | undefined;
  isOffline: boolean;
}

const NOT_STARTED = /([^\s:]+): (?:Permission denied|No such file or directory|cannot execute.*)$/m;
const NO_PACKAGE =
  /(?:Cannot find (?:module|package)|No module named|Failed to resolve import) ['"]((?:@[\w.-]+\/)?\w[\w-]*)/g;
const NO_TOP_MODULE = /No module named '(\w+)'/g;
const NO_METADATA = /No package metadata was found for ([\w.-]+)/;
const NO_SERVICE =
  /\b(ECONNREFUSED|ENETUNREACH|EAI_AGAIN|ENOTFOUND)\b|connection refused|network is unreachable|could not resolve host|temporary failure in name resolution/i;
const NO_FILE =
  /ENOENT|no such file|not found|cannot (find|open|read)|can't open|could not (find|open|read)|does not exist|failed to (load|resolve)|missing/i;
const ASSERTION = /assert|expect/i;
const NEGATION = /(^|\s)!\s/;
const PATH_UPWARD = /(?<![\w/])\.\.\/\S*/g;
/** Matches folders such as /var/log, which output often mentions without needing them. */
const SYSTEM_FOLDER = /(?<![\w/])\/(var|run)\/\w+(?![\w/])/g;
const MAX_FINDINGS = 200;
const LAST_STEP_LINES = 20;

/**
 * Tells a check that cannot run from one that fails. Returns the cause and the setting that fixes it, or undefined for
 * a real failure.
 */
export function diagnoseSetupProblem(check: Check, run: CheckResult, context: DiagnosisContext): string | undefined {
  if (run.passed) return undefined;

  // The tests of a watched check can be compared even if a later step cannot run.
  const result = check.role === "watched" ? run : withLastStepOutput(run);
  const errorLines = listErrorLines(result);
  const cause = result.timedOut
    ? `did not finish in ${formatDuration(check.timeoutMs)}. ${describeSetting(check, "timeout")}, or make it quicker.`
    : (diagnoseHiddenPath(check, result, context) ??
      diagnoseMissingFile(result, context) ??
      diagnoseMissingTool(check, result, errorLines, context) ??
      diagnoseUninstalledProject(errorLines, context) ??
      diagnoseMissingPart(result) ??
      diagnoseDownloadStep(check, result) ??
      diagnoseMissingService(check, errorLines, context));
  return cause && `The check \`${check.command}\` ${cause}`;
}

/** A step that fails after a failing test has no findings of its own. What it printed is at the end of the output. */
function withLastStepOutput(result: CheckResult): CheckResult {
  const message = result.output.trimEnd().split("\n").slice(-LAST_STEP_LINES).join("\n");
  const findings = result.findings.map((each) =>
    each.message === OTHER_STEP_FAILS.message ? { ...each, message } : each,
  );
  return { ...result, findings };
}

/**
 * The lines that describe errors. Test names, logs and failed assertions are left out, because they can mention
 * anything.
 */
export function listErrorLines({ output, findings, tests }: CheckResult): string[] {
  const messages = [...findings, ...filterByStatus(tests, "fail")].map(({ message = "" }) => message);
  const texts = tests.length ? messages : [output, ...messages];
  return texts
    .flatMap((text) => text.split("\n"))
    .filter((line) => !ASSERTION.test(line) || NO_FILE.test(line))
    .map((line) => line.slice(0, 1000));
}

/**
 * What the check's tools printed. Once tests have run or a source file has an error, only the findings count. The rest
 * of the output may be a test's log or a harmless warning.
 */
function getToolText({ output, findings, tests }: CheckResult): string {
  const hasRun = tests.length > 0 || findings.some(({ file }) => isSourceFile(file ?? ""));
  return hasRun ? findings.map(({ message }) => message).join("\n") : output;
}

const describeSetting = ({ adHoc, name }: Check, key: string) =>
  adHoc ? `Give it a name in the settings and set \`checks.<name>.${key}\`` : `Set \`checks.${name}.${key}\``;

/** The relative paths that appear in "file not found" errors. */
export function findMissingPaths(result: CheckResult): string[] {
  const words = listErrorLines(result)
    .filter((line) => NO_FILE.test(line))
    .slice(0, 50)
    .flatMap((line) => line.match(/[\w@./-]+/g) ?? []);
  const paths = words
    .map((word) => word.replace(/^(\.\.?\/)+|[./]+$/g, ""))
    .filter((word) => /^(?!\/).*\w.*$/.test(word) && /[./]/.test(word));
  return [...new Set(paths)];
}

/** The lines that report a missing file. Each comes with the line before it, where some tools print the path. */
export function findMissingFileLines(text: string): string[] {
  const lines = text.split("\n").map((line) => line.slice(0, 1000));
  return lines.filter((line, index) => NO_FILE.test(line) || NO_FILE.test(lines[index + 1] ?? ""));
}

function diagnoseHiddenPath(
  check: Check,
  result: CheckResult,
  { explainHiddenPath }: DiagnosisContext,
): string | undefined {
  // An import in a finding is relative to the finding's file. Any other path is taken from the project's root.
  const located = result.findings
    .flatMap(({ file, message }) => (file ? { file, message } : []))
    .slice(0, MAX_FINDINGS);
  for (const { file, message } of located) {
    const explanation = explainHiddenPath(findMissingFileLines(message), dirname(file));
    if (explanation) return explanation;
  }

  const messages = filterByStatus(result.tests, "fail").map(({ message = "" }) => message);
  const missing = [...messages, result.output].flatMap(findMissingFileLines);
  if (located.length) return explainHiddenPath(missing.map((line) => line.replace(PATH_UPWARD, "")));

  // A script may report a missing file in any words, and `test -f` prints nothing. So the command's own steps are
  // searched too, except negated ones.
  const steps = result.tests.length ? [] : check.expanded.split(/&&|\|\||;|\n/).filter((step) => !NEGATION.test(step));
  const others = [...listErrorLines(result), ...steps].map((line) => line.replace(SYSTEM_FOLDER, ""));
  return explainHiddenPath([...missing, ...others]);
}

function diagnoseMissingFile(result: CheckResult, { whyAbsent }: DiagnosisContext): string | undefined {
  for (const path of findMissingPaths(result)) {
    const why = whyAbsent(path);
    if (why === "submodule")
      return `needs ${path}, from a submodule that is not checked out. Run \`git submodule update --init\`.`;
    if (why === "ignored")
      return `needs ${path}, which is not in the workspace because git ignores it or it is secret. Add it to \`copyFiles\`, or create it with \`setup\`.`;
  }
  return undefined;
}

function diagnoseMissingTool(
  check: Check,
  result: CheckResult,
  errorLines: string[],
  context: DiagnosisContext,
): string | undefined {
  const text = errorLines.join("\n");
  // A command from the command line may name a script that the goal is to write.
  const couldNotStart = !check.adHoc && (result.exitCode === 126 || result.exitCode === 127);
  const patterns = [...NO_PROGRAM, ...(couldNotStart ? [NOT_STARTED] : [])];
  const program = patterns
    .map((pattern) => pattern.exec(result.tests.length ? getToolText(result) : result.output)?.[1])
    .find((name) => name && !(check.adHoc && name.includes("/")));
  const dependency = [...text.matchAll(NO_PACKAGE)].map(([, name = ""]) => name).find(context.isUninstalled);

  const { missingInstall } = context;
  const triedToDownload = !check.adHoc && !result.tests.length && /\bnpx\b|ENOTCACHED/.test(result.output);
  if (missingInstall && (program || dependency || triedToDownload)) {
    return `cannot run, because the project's dependencies are not installed. Run \`${missingInstall}\`, or set \`setup\` to that.`;
  }
  if (dependency || NOT_DOWNLOADED.test(getToolText(result))) {
    return `needs ${dependency ? `the dependency ${dependency}` : "a dependency"}, which is not installed. Install it in your checkout, or with \`setup\`.`;
  }

  if (!program) return undefined;
  const otherwise = check.adHoc
    ? "or correct the command"
    : `change \`checks.${check.name}\`, or drop the check with \`checks.${check.name}: off\``;
  return `needs \`${program}\`, which was not found or cannot be run. Install it, have \`setup\` install it, ${otherwise}.`;
}

function diagnoseUninstalledProject(errorLines: string[], { findSourceRoot }: DiagnosisContext): string | undefined {
  const text = errorLines.join("\n");
  const remedy = "Install it in the project's virtual environment, for example with `pip install -e .`.";

  for (const [, module = ""] of text.matchAll(NO_TOP_MODULE)) {
    const folder = findSourceRoot(module);
    if (folder) return `cannot import the project's own package ${module} from ${folder}/. ${remedy}`;
  }
  const name = NO_METADATA.exec(text)?.[1];
  return name && `needs the package ${name} to be installed. ${remedy}`;
}

function diagnoseMissingPart(result: CheckResult): string | undefined {
  const lines = getToolText(result)
    .split("\n")
    .map((line) => line.slice(0, 300));
  for (const { sign, what } of MISSING_PART) {
    const line = lines.find((each) => sign.test(each));
    if (line)
      return `needs ${what}, which is not installed. It says "${line.trim()}". Install it, or have \`setup\` install it.`;
  }
  return undefined;
}

/** A script may end in a step such as `npx npm audit`. Its tests can still be compared, but it can never pass offline. */
function diagnoseDownloadStep(check: Check, result: CheckResult): string | undefined {
  if (check.role === "watched" || check.network || !/^npm (error|ERR!) code ENOTCACHED$/m.test(result.output))
    return undefined;
  return `has a step that downloads a package, and checks have no network. ${describeSetting(check, "command")} to a command without that step, or allow it the network.`;
}

function diagnoseMissingService(
  check: Check,
  errorLines: string[],
  { isOffline }: DiagnosisContext,
): string | undefined {
  const sign = check.kind !== "typecheck" && check.kind !== "lint" && NO_SERVICE.exec(errorLines.join("\n"))?.[0];
  if (!sign) return undefined;

  const remedy =
    isOffline && !check.network ? `Checks have no network. ${describeSetting(check, "network")} to true` : "Start it";
  return `could not reach a service (${sign}). ${remedy}, and list the variables that it needs in \`checks.${check.adHoc ? "<name>" : check.name}.env\`.`;
}
