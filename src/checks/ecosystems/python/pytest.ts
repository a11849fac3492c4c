import type { CheckReport, Finding, TestResult } from "../../check.ts";
import type { TestRunner, ToolReader, ToolRun } from "../../ecosystem.ts";
import { createPathResolver } from "../../folders.ts";
import { type JunitCase, readJunit } from "../../parsing/junit.ts";
import { extractErrorLine, shortenFailure, withoutVaryingParts } from "../../parsing/messages.ts";
import { findSteps, programPattern, rewriteSteps } from "../../parsing/shell.ts";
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

  // No report is requested if the check runs pytest twice, which would overwrite it, or already sets --junitxml.
  instrument: ({ expanded }) =>
    canReport(expanded)
      ? { before: [`export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --junitxml='$GOAL_REPORTS/${REPORT}'"`] }
      : {},

  read(run) {
    const cases = readJunit(run.reports[REPORT] ?? "");
    const { findings, tests } = cases ? toReport(cases, run) : parseText(run);

    const exitedEarly = !cases && canReport(run.check.expanded) && !/ in \d+\.\d+s/.test(run.output);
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

const canReport = (command: string) =>
  findSteps(PYTEST, command).length === 1 && !/--junit-?xml|no:junitxml/.test(command);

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
