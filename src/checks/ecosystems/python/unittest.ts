import type { Finding, TestResult } from "../../check.ts";
import type { TestRunner, ToolReader, ToolRun } from "../../ecosystem.ts";
import { extractErrorLine, shortenFailure } from "../../parsing/messages.ts";
import { findSteps, rewriteSteps } from "../../parsing/shell.ts";
import { createModuleLocator } from "./modules.ts";

const UNITTEST_MODULE = /(?<![\w-])-m ?unittest(?![\w./-])/;
/** Django's own suite. Other projects have a runtests.py too, so only one that is told to list its tests is taken for it. */
const DJANGO = /\btests\/runtests\.py --verbosity[ =]2\b/;
const UNITTEST = new RegExp(`${UNITTEST_MODULE.source}|${DJANGO.source}`);

export const djangoRunner: TestRunner = {
  pattern: DJANGO,
  accepts: /^tests\/.*\/test[^/]*\.py$/,
  select: (files) => files.map(({ path }) => path.replace(/^tests\/|\.py$/g, "").replaceAll("/", ".")),
};

/** `test_add (tests.test_sum.Sum) ... ok`. The first line of a docstring comes before the dots. */
const STARTED = /\b(\w+) \(([\w.]+)\)(?:\n(.*?))? \.\.\. (skipped )?/g;
const FAILURE = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \(([\w.]+)\)(.*)/;
const FAILURE_START = /^={70}\n/m;
const TOTAL = /^Ran (\d+) tests? in [\d.]+s$/gm;
const FAIL_FAST = / (-f|--failfast)(?= |$)/;
/** The runner reports these as tests, but they stand for a module or a class whose tests did not run. */
const NOT_A_TEST = /^(setUp|tearDown)(Class|Module) |unittest\.loader\./;

export const unittest: ToolReader = {
  pattern: UNITTEST,
  kind: "test",

  // Only -v lists the tests that pass. The last of -q and -v wins.
  instrument: ({ command }) => ({
    command: rewriteSteps(command, UNITTEST_MODULE, (text) => `${text.replace(FAIL_FAST, "")} -v`),
  }),

  read(run) {
    const locate = createTestLocator(run);
    const tests = new Map<string, TestResult>();
    for (const [, method = "", owner = "", description, skipped] of run.output.matchAll(STARTED)) {
      const test = locate(method, owner);
      if (!NOT_A_TEST.test(`${method} ${owner}`))
        tests.set(`${test.file} ${test.name}`, {
          ...test,
          ...(description && { description }),
          status: skipped ? "skip" : "pass",
        });
    }

    // The verdict after the dots is not used, because what a test prints comes between them.
    const findings: Finding[] = [];
    const isVerbose = tests.size > 0;
    for (const block of run.output.split(FAILURE_START).slice(1)) {
      const [, method, owner = "", subtest] = FAILURE.exec(block) ?? [];
      if (!method) continue;

      const { name, file } = locate(method, owner);
      const reason = extractReason(block);
      if (NOT_A_TEST.test(`${method} ${owner}`)) {
        findings.push({ file, line: null, code: "suite", message: extractErrorLine(reason) });
      } else if (isVerbose) {
        const earlier = tests.get(`${file} ${name}`)?.message ?? "";
        const message = shortenFailure(`${earlier}\n${subtest} ${reason}`);
        tests.set(`${file} ${name}`, { ...tests.get(`${file} ${name}`), name, file, status: "fail", message });
      } else {
        // Without the passing tests, a failing one would seem deleted once it is fixed.
        findings.push({ file, line: null, code: "failed", message: name + subtest });
      }
    }

    const totals = [...run.output.matchAll(TOTAL)].map(([, count]) => Number(count));
    const hasEnded = totals.length >= findSteps(UNITTEST, run.check.expanded).length;
    // The flag is taken out of the check's own command, but not out of a Makefile.
    const failsFast =
      !UNITTEST.test(run.check.command) &&
      findSteps(UNITTEST, run.check.expanded).some(({ text }) => FAIL_FAST.test(text));
    // A test that ended the process has no verdict.
    const listed = [...tests.values()].slice(0, totals.length ? undefined : -1);
    const ranNone = isVerbose ? listed.every(({ status }) => status === "skip") : totals.every((count) => count === 0);
    return {
      findings,
      tests: listed,
      empty: ranNone && (hasEnded || run.exitCode === 0),
      stoppedEarly: run.exitCode !== 0 && (!hasEnded || failsFast || findings.some(({ code }) => code === "suite")),
    };
  },
};

/** The exception at the end of the last traceback. */
function extractReason(block: string): string {
  const [, details = ""] = block.split(/^-{70}\n/m);
  return details.split(/^Traceback \(most recent call last\):\n(?: .*\n)*/m).at(-1) ?? "";
}

/** The runner writes `tests.test_sum.Sum`, relative to the folder in which discovery starts. */
function createTestLocator(run: ToolRun) {
  const locate = createModuleLocator(run, UNITTEST);
  return (method: string, owner: string): Pick<TestResult, "name" | "file"> => {
    // Since Python 3.11 the owner ends in the method. A module that cannot be imported takes the method's place.
    const isModule = owner.startsWith("unittest.loader.");
    const parts = (isModule ? method : owner).split(".");
    const { file, names } = locate(!isModule && owner.endsWith(`.${method}`) ? parts.slice(0, -1) : parts);
    return { name: (isModule ? names : [...names, method]).join("::"), file };
  };
}
