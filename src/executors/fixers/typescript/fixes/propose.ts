// The allowlist. The language service also offers casts, stubs and suppressions, and it reprints whole nodes in its
// own style. So it is asked only what it alone knows, and the edits are written here, as small as they can be.
import { clash } from "../edits.ts";
import type { Problem, Project } from "../project.ts";
import { addAsync, addAwait, promiseReturnType } from "./asynchrony.ts";
import type { Fix, Subject } from "./fix.ts";
import { importSources } from "./import-sources.ts";
import { addImports } from "./missing-imports.ts";
import { addExtension, addNew, addOverride, addThis, useBrackets } from "./omissions.ts";
import { correctSpelling } from "./spelling.ts";
import { markTypeOnly } from "./type-only.ts";
import { removeUnusedImports } from "./unused-imports.ts";

const BY_ERROR_CODE: [number[], (subject: Subject, error: Problem) => Fix | undefined][] = [
  [[1064], promiseReturnType],
  [[1103, 1308], addAsync],
  [[2348], addNew],
  [[2662, 2663], addThis],
  [[2834, 2835], addExtension],
  [[4111], useBrackets],
  [[4114, 4115, 4116], addOverride],
  [[2322, 2739, 2740, 2741], addAwait],
  [[2339, 2345, 2349, 2356, 2362, 2363, 2365, 2367, 2461, 2488, 2495, 2736, 2801], addAwait],
];

/** The fixes to try together in one round. Those that would get in another's way wait for the next. */
export function propose(project: Project, file: string, errors: Problem[]): Fix[] {
  const chosen: Fix[] = [];

  for (const fix of fixesFor(project, file, errors)) {
    const taken = chosen.flatMap((each) => each.edits);
    if (!fix.edits.some((edit) => taken.some((other) => clash(edit, other)))) chosen.push(fix);
  }

  return chosen;
}

export function fixesFor(project: Project, file: string, errors: Problem[]): Fix[] {
  const checker = project.program().getTypeChecker();
  const subject = { ts: project.ts, project, checker, source: project.source(file) };

  // A name that some module exports is no typo and needs no `this`, even when it is unclear which module is meant.
  const importable = importSources(subject, errors);
  const explained = new Set(importable.flatMap((name) => name.errors));
  const others = errors.filter((error) => !explained.has(error));

  return [
    ...addImports(subject, importable),
    ...markTypeOnly(subject, others),
    ...correctSpelling(subject, others),
    ...others.flatMap((error) => fixByCode(subject, error) ?? []),
    ...removeUnusedImports(subject, errors),
  ];
}

function fixByCode(subject: Subject, error: Problem): Fix | undefined {
  const [, fixer] = BY_ERROR_CODE.find(([codes]) => codes.includes(error.code)) ?? [];
  return fixer?.(subject, error);
}
