// Finds tests by the names that SWE-bench gives them. Those are what each project's runner prints.
import { formatCount } from "../base/units.ts";
import type { CheckResult, TestResult } from "../checks/check.ts";
import type { EvalCase } from "./case.ts";

export type NamedTests = Pick<EvalCase, "failToPass" | "passToPass">;

const MAX_NAMES_SHOWN = 5;

export const hasNamedTests = ({ failToPass = [], passToPass = [] }: NamedTests) =>
  failToPass.length + passToPass.length > 0;

/** pytest's id, the bare name, unittest's two forms, and the docstring. */
function listNames({ file, name, description }: TestResult): string[] {
  const parts = name.split("::");
  const method = parts.at(-1) ?? "";
  const module = file?.replace(/(\/__init__)?\.py$/, "").split("/") ?? [];
  // unittest names a module from the folder in which discovery starts, which may be any one above it.
  const owners = (file ? module : [""]).map((_, depth) => [...module.slice(depth), ...parts.slice(0, -1)].join("."));
  return [
    `${file}::${name}`,
    method,
    ...owners.flatMap((owner) => [`${method} (${owner})`, `${method} (${owner}.${method})`]),
    description ?? "",
  ];
}

/** Returns a function that gives a named test's result. If a name fits several, the worst of those that ran counts. */
function indexTests({ tests }: CheckResult): (name: string) => TestResult | undefined {
  const byName = new Map<string, TestResult[]>();
  for (const test of tests) {
    for (const name of new Set(listNames(test))) byName.set(name, [...(byName.get(name) ?? []), test]);
  }
  return (name) => {
    // The data set cuts a parameter off at its first space.
    const isCut = name.split("[").length > name.split("]").length;
    const matches =
      byName.get(name) ?? (isCut ? tests.filter((test) => `${test.file}::${test.name}`.startsWith(name)) : []);
    return (
      matches.find(({ status }) => status === "fail") ?? matches.find(({ status }) => status === "pass") ?? matches[0]
    );
  };
}

/**
 * Says why the named tests did not all pass. A test may be skipped only if it is skipped on the reference too, as one that
 * is expected to fail is.
 */
export function explainNamedTests(named: NamedTests, result: CheckResult, reference = result): string | undefined {
  const { failToPass = [], passToPass = [] } = named;
  const [find, findInReference] = [indexTests(result), indexTests(reference)];
  // Versions of pytest spell parameters differently. A spelling that the reference lacks stands for all of the test's.
  const respell = (name: string) => (findInReference(name) ? name : name.replace(/\[.*/s, "["));

  const problems = [...failToPass, ...passToPass].flatMap((name) => {
    const spelling = respell(name.replace("::()::", "::"));
    const test = find(spelling);
    const maySkip = !failToPass.includes(name) && findInReference(spelling)?.status === "skip";
    if (test?.status === "pass" || (test?.status === "skip" && maySkip)) return [];
    const outcome =
      test?.status === "fail"
        ? `failed: ${test.message?.split("\n")[0]?.slice(0, 200)}`
        : test
          ? "was skipped"
          : "did not run";
    return `${name} ${outcome}`;
  });
  if (!problems.length) return undefined;

  const cause = result.timedOut
    ? ["The tests ran out of time."]
    : result.tests.length
      ? []
      : [result.output.trim().slice(-500)];
  return [
    `${formatCount(problems.length, "named test")} did not pass:`,
    ...problems.slice(0, MAX_NAMES_SHOWN),
    ...cause,
  ].join("\n");
}
