import { findCheckInputs } from "../../src/attempt/validators/guard/check-inputs.ts";
import { inspectChanges } from "../../src/attempt/validators/guard/inspect.ts";

/**
 * The guard's judgement of going from the files `before` to the same with `after` laid over them; null deletes a file.
 * `errors` are the aimed check's findings, as "file:line message". `open` makes it a goal that aims at no check.
 * No reviewer reads the change unless `isReviewed` says so.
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

/** Why it is rejected, or "accepted". */
export const guardVerdict = async (...args) => (await runGuard(...args)).rejected?.why ?? "accepted";

/** The same for one file, with at most one error, given as "line message". */
export const guardVerdictOnFile = (path, before, after, error, options) =>
  guardVerdict({ [path]: before }, { [path]: after }, { errors: error ? [`${path}:${error}`] : [], ...options });
