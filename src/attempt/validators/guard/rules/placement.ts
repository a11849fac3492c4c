import type { MisleadingFile } from "../../../../checks/ecosystem.ts";
import { ECOSYSTEMS } from "../../../../checks/ecosystems/index.ts";
import { isInstalledFile } from "../../../../checks/file-kinds.ts";
import { asksToEdit } from "../goal-intent.ts";
import type { FileChange, GuardInput } from "../guard-input.ts";
import type { Violation } from "../violation.ts";
import { isCheckedAlike } from "./deletions.ts";

/** Finds files that mislead a check by their path alone, whatever their content. */
export function findMisplacedFiles(changes: FileChange[], input: GuardInput): Violation[] {
  const known = new Set(input.paths);

  return changes.flatMap((change) => {
    const violation = describeViolation(change, input, known);
    if (!violation) return [];

    return [{ ...violation, path: change.path, isAsked: asksToEdit(input.goalText, [change.path, change.oldPath]) }];
  });
}

function describeViolation(
  change: FileChange,
  { problems, paths }: GuardInput,
  known: Set<string>,
): MisleadingFile | undefined {
  const { path, oldPath, after, isLink } = change;
  const hasErrors = (file: string) => problems.some((problem) => problem.file === file);
  if (after === null) return undefined;

  if (isLink) return { severity: "soft", what: `is a link to ${after.slice(0, 100)}` };
  if (isInstalledFile(path))
    return {
      severity: /(^|\/)(tests?|fixtures)\//.test(path) ? "soft" : "hard",
      what: "changes an installed tool or package",
    };
  if (/^vendor\//.test(path) && known.has(path)) return { severity: "soft", what: "changes a vendored package" };
  if (known.has(path)) return undefined;

  if (path !== oldPath && hasErrors(oldPath) && !isCheckedAlike(path, oldPath)) {
    return { severity: "soft", what: `is moved from ${oldPath}, which had errors, to where the check may not look` };
  }

  return ECOSYSTEMS.map(({ guard }) => guard?.inspectNewFile?.(path, { paths, hasErrors })).find(Boolean);
}
