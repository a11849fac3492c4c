import type { Check, CheckReport, Finding, TestResult } from "../../check.ts";
import type { Instrumentation, TestRunner, ToolReader, ToolRun } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { type JunitCase, readJunit } from "../../parsing/junit.ts";
import { extractErrorLine, shortenFailure, withoutVaryingParts } from "../../parsing/messages.ts";
import { findSteps, flagValue, joinPath, parseSteps, programPattern, rewriteSteps } from "../../parsing/shell.ts";
import { createModuleLocator } from "./modules.ts";

export const PYTEST = programPattern("pytest|py\\.test");

const REPORT = "pytest.xml";
const EXIT_CODE_NO_TESTS = 5;
const STOPPED =
  /^!+ (stopping after \d+ failures|Interrupted: \d+ errors? during collection|xdist\S*Interrupted: stopping)/m;

/** pytest stops at a failure with -x or --maxfail, and runs no test at all if one file cannot be imported. */
const keepGoing: ToolReader["keepGoing"] = ({ output }) => {
  if (!STOPPED.test(output)) return undefined;
  return {
    // The variable overrides the project's settings, but not the command's own flags.
    before: ['export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --maxfail=0 --continue-on-collection-errors"'],
    rewrite: (command) =>
      rewriteSteps(command, PYTEST, (text) =>
        / (-[a-z]*x|--exitfirst|--maxfail)/.test(text) ? `${text} --maxfail=0` : text,
      ),
  };
};

export const pytest: ToolReader = {
  pattern: PYTEST,
  kind: "test",
  keepGoing,

  instrument: (check) => requestReport(check) ?? {},

  read(run) {
    const request = requestReport(run.check);
    const own = request?.reportFiles?.[0];
    const cases = readJunit(run.reports[own ? `./${own}` : REPORT] ?? "");
    const { findings, tests } = cases ? toReport(cases, run) : parseText(run);

    // A later step may have moved the command's own report.
    const hasEnded = / in \d+\.\d+s/.test(run.output) || (own !== undefined && run.output.includes("[100%]"));
    const exitedEarly = !cases && request !== undefined && !hasEnded;
    const ranNone = (cases !== undefined || exitedEarly) && tests.every(({ status }) => status === "skip");
    const foundNone =
      run.exitCode === EXIT_CODE_NO_TESTS || (/\bno tests ran in\b/.test(run.output) && !/^ERROR/m.test(run.output));
    return {
      findings,
      tests,
      empty: run.exitCode === 0 ? ranNone : foundNone,
      stoppedEarly:
        exitedEarly ||
        findings.some(({ code }) => code === "suite") ||
        /^!+ .*(Interrupted|stopping after|Exit)/m.test(run.output),
    };
  },
};

/** How to get a report. Undefined if there is no way, as when a second run of pytest would overwrite it. */
function requestReport({ command, expanded }: Check): Instrumentation | undefined {
  const [step, second] = findSteps(PYTEST, expanded);
  if (!step || second || expanded.includes("no:junitxml")) return undefined;

  const own = flagValue(step.words, "--junitxml", "--junit-xml");
  if (!own) return { before: [`export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --junitxml='$GOAL_REPORTS/${REPORT}'"`] };

  // pytest writes only one report, and the command's own flag overrides the variable.
  const path = joinPath(step.folder, own);
  if (!/[$`~]/.test(own) && !/^(\/|\.\.\/)/.test(path)) return { reportFiles: [path] };

  // A report in an unknown place is redirected, unless a later step may need it.
  if (command !== expanded || parseSteps(command).at(-1)?.start !== step.start) return undefined;
  return { command: rewriteSteps(command, PYTEST, (text) => `${text} --junitxml="$GOAL_REPORTS/${REPORT}"`) };
}

function toReport(cases: JunitCase[], run: ToolRun): CheckReport {
  const locate = createModuleLocator(run, PYTEST);
  const findings: Finding[] = [];
  const tests = new Map<string, TestResult>();

  for (const { className, name: title, isSkipped, failure } of cases) {
    // pytest starts the lines that give the reason with "E".
    const reason = failure?.details.match(/(?<=^E {3}).*/gm)?.join("\n");

    // A module that could not be collected has only a name.
    if (!className) {
      const message = extractErrorLine(reason || (failure?.details ?? ""));
      if (failure) findings.push({ file: locate(title.split(".")).file, line: null, code: "suite", message });
      continue;
    }

    const { file, names } = locate(className.split("."));
    const name = [...(file ? names : [className]), title].join("::");

    // A test whose teardown fails as well is listed twice.
    const key = `${className} ${title}`;
    if (tests.get(key)?.status === "fail") continue;
    if (failure) tests.set(key, { name, file, status: "fail", message: shortenFailure(reason || failure.message) });
    else tests.set(key, { name, file, status: isSkipped ? "skip" : "pass" });
  }
  return { findings, tests: [...tests.values()] };
}

/**
 * The text lists only failing tests. They are returned as findings, because as tests they would seem deleted once
 * fixed.
 */
function parseText(run: ToolRun): CheckReport {
  const resolvePath = createPathResolver(run, PYTEST);
  const findings = [...run.output.matchAll(/^(?:FAILED|ERROR) (\S+?\.py)(?:::(.+?))?(?: - (.*))?$/gm)].map(
    ([, file = "", name, reason = ""]): Finding => ({
      file: resolvePath(file),
      line: null,
      code: name ? "failed" : "suite",
      message: name ?? withoutVaryingParts(reason),
    }),
  );
  return { findings, tests: [] };
}

export const pytestRunner: TestRunner = {
  pattern: PYTEST,
  accepts: /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/,

  select(files) {
    // A name has the form `Class::function[parameters]`.
    const names = new Set(
      files.flatMap(({ only = [] }) => only.flatMap((name) => /(\w+)(\[|$)/.exec(name)?.[1] ?? [])),
    );
    return [...files.map(({ path }) => path), ...(names.size ? ["-k", [...names].join(" or ")] : [])];
  },
};
