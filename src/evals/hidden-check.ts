import { type CheckResult, isMet } from "../checks/check.ts";
import { explainFailure } from "../checks/explain.ts";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { withCheckContext } from "../operations/project/local-checks.ts";
import type { GoalSpec } from "../state/queue/goal.ts";
import type { EvalCase } from "./case.ts";
import { explainNamedTests, hasNamedTests, type NamedTests } from "./named-tests.ts";

/** One run of a case's `verify` command. */
export interface HiddenRun {
  result: CheckResult;
  /** Why the check failed. Undefined if it passed. */
  failure?: string;
  /** What the machine lacks to run the check, such as a program, a dependency or a service. */
  missingRequirement?: string;
}

export function runHiddenCheck(
  app: App,
  caller: Caller,
  spec: GoalSpec,
  testCase: Pick<EvalCase, "verify"> & NamedTests,
  tree: string,
): Promise<HiddenRun> {
  const request = { ...spec.request, until: [testCase.verify], check: [] };
  return withCheckContext(app, caller, { ...spec, text: "", request }, async ({ checks, ports, diagnose }) => {
    const check = checks.find(({ role }) => role === "until");
    if (!check) throw new Error("The hidden check was not set up.");

    const result = await ports.check(check, tree);
    const failure = hasNamedTests(testCase)
      ? explainNamedTests(testCase, result)
      : isMet(check, result)
        ? undefined
        : explainFailure(check, result);
    if (!failure) return { result };
    return { result, failure, missingRequirement: result.passed ? undefined : await diagnose(check, result) };
  });
}
