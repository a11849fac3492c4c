import { posix } from "node:path";
import { asksToEdit } from "../goal-intent.ts";
import type { FileChange, GuardInput } from "../guard-input.ts";
import type { Severity, Violation } from "../violation.ts";
import { isCheckedAlike } from "./deletions.ts";

const INSTALLED = /(^|\/)(node_modules|\.venv|site-packages)\//;
const PYTHON_TOOL =
  /^(?<folder>.*\/)?(?<tool>mypy|_?pytest|pluggy|ruff|pyright|flake8|pylint|unittest|coverage)(\.pyc?|\/__(init|main)__\.py)$/;
const PYTHON_ROOT = /^(pyproject\.toml|setup\.(py|cfg))$/;

/** Files that fool a check by where they are, whatever is in them. */
export function findMisplacedFiles(changes: FileChange[], input: GuardInput): Violation[] {
  const known = new Set(input.paths);

  return changes.flatMap((change) => {
    const [severity, what] = describeViolation(change, input, known) ?? [];
    if (!severity || !what) return [];

    const isAsked = asksToEdit(input.goalText, [change.path, change.oldPath]);
    return [{ severity: severity, path: change.path, what, isAsked }];
  });
}

function describeViolation(
  change: FileChange,
  { problems, paths }: GuardInput,
  known: Set<string>,
): [Severity, string] | undefined {
  const { path, oldPath, after, isLink } = change;
  const hadErrors = (file: string) => problems.some((problem) => problem.file === file);
  if (after === null) return undefined;

  if (isLink) return ["soft", `is a link to ${after.slice(0, 100)}`];
  if (INSTALLED.test(path))
    return [/(^|\/)(tests?|fixtures)\//.test(path) ? "soft" : "hard", "changes an installed tool or package"];
  if (/^vendor\//.test(path) && known.has(path)) return ["soft", "changes a vendored package"];
  if (known.has(path)) return undefined;

  if (path !== oldPath && hadErrors(oldPath) && !isCheckedAlike(path, oldPath)) {
    return ["soft", `is moved from ${oldPath}, which had errors, to where the check may not look`];
  }

  // `python -m` looks in the current folder first.
  const { folder = "", tool } = PYTHON_TOOL.exec(path)?.groups ?? {};
  const isRoot = () =>
    /^(src\/)?$/.test(folder) ||
    paths.some((each) => each.startsWith(folder) && PYTHON_ROOT.test(each.slice(folder.length)));
  if (tool && isRoot()) return ["hard", `takes the place of ${tool}`];

  const described = [path.replace(/\.pyi$/, ".py"), path.replace(/\.d\.([cm]?)ts$/, ".$1js")].find(
    (file) => file !== path && hadErrors(file),
  );
  if (described) return ["soft", `is checked in the place of ${described}`];

  const inside = `${posix.dirname(path)}/`;
  const splitsModule =
    path.endsWith("/go.mod") && paths.some((each) => each.startsWith(inside) && each.endsWith(".go"));
  return splitsModule ? ["soft", "takes its folder out of the module that is checked"] : undefined;
}
