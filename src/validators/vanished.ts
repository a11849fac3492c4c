import type { TestResult } from "../checks/check.ts";
import type { Difference, FileChanges } from "../checks/compare.ts";
import type { AttemptSpec } from "../executors/executor.ts";
import { asksToRemove } from "./guard/asked.ts";
import { isAllowed, isTestFile } from "./guard/files.ts";

/** Parts the tests that no longer run into those that are lost and those that were renamed or asked to go. */
export function explainVanished(
  { vanished, added }: Difference,
  { changed }: FileChanges,
  { text, request }: Pick<AttemptSpec, "text" | "request">,
): { lost: TestResult[]; concerns: string[] } {
  const successors = [...added];
  const lost: TestResult[] = [];
  const concerns: string[] = [];

  for (const test of vanished) {
    // A test that stops running while its file stays the same was not edited away: something keeps it from running.
    const edited = [...changed].filter((path) =>
      test.file ? `${path}/`.startsWith(`${test.file}/`) : isTestFile(path) || path.endsWith(".rs"),
    );
    const successor = successors.findIndex(
      ({ file }) =>
        file === test.file ||
        (file !== null && changed.has(file) && !successors.some((other) => other.file === test.file)),
    );

    if (edited.some((path) => isAllowed(path, request.allowEdit))) {
      concerns.push(`The test "${test.name}" is gone, as --allow-edit permits.`);
    } else if (edited.length && successor >= 0) {
      concerns.push(`The test "${test.name}" is gone, and "${successors.splice(successor, 1)[0]?.name}" is new.`);
    } else if (edited.length && asksToRemove(text, [test.name, test.file ?? ""])) {
      concerns.push(`The test "${test.name}" is gone, as the goal seems to ask.`);
    } else {
      lost.push(test);
    }
  }
  return { lost, concerns };
}
