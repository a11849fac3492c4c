import { findCheckInputs } from "../../src/attempt/validators/guard/check-inputs.ts";
import { inspectChanges } from "../../src/attempt/validators/guard/inspect.ts";

/**
 * Runs the guard's pure function on a change. `before` has the project's files, and `after` the changed ones, with null
 * for a deleted file. `errors` are the findings of the check that the goal aims at, as "file:line message". With
 * `open`, the goal aims at no check. The guard assumes that no reviewer follows, unless `isReviewed` is set.
 */
export async function runGuard(before, after, options = {}) {
  const { goal = "fix it", open, errors = [], source = "compiler", command = "npm test", moved = {} } = options;
  const changes = Object.entries(after).map(([path, text]) => {
    const oldPath = moved[path] ?? path;
    return { path, oldPath, before: before[oldPath] ?? null, after: text, isLink: options.links?.includes(path) };
  });
  const problems = errors.map((error) => {
    const [, file, line, message] = /^(.*?):(\d+) (.*)/.exec(error);
    return { file, line: Number(line), code: "", message, source };
  });

  const paths = Object.keys(before).filter((path) => before[path] !== null);
  const reach = await findCheckInputs([{ command, expanded: command }], { paths, read: async (path) => before[path] });
  const { allowEdit = [], failingTests = [], testFiles = [], output = "", isReviewed = false } = options;
  return inspectChanges(changes, {
    goalText: goal,
    isAimed: !open,
    allowEdit,
    isReviewed,
    oldTestsPass: options.oldTestsPass,
    problems,
    failingTests,
    testFiles,
    output,
    paths,
    checkInputs: reach,
  });
}

/** Returns the guard's reason for rejecting the change, or "accepted". */
export const guardVerdict = async (...args) => (await runGuard(...args)).rejected?.why ?? "accepted";

/** Like `guardVerdict` for one file, with at most one error, given as "line message". */
export const guardVerdictOnFile = (path, before, after, error, options) =>
  guardVerdict({ [path]: before }, { [path]: after }, { errors: error ? [`${path}:${error}`] : [], ...options });
