// The list of allowed fixes. The language service's own fixes are not applied directly, because they include casts,
// stubs and suppressions, and reformat whole nodes. It is only asked for information, and minimal edits are written
// here.
import { editsOverlap } from "../edits.ts";
import type { CompilerError, TypeScriptProject } from "../project.ts";
import { addAsync, addAwait, addPromiseReturnType } from "./async-await.ts";
import type { FixContext, TypeFix } from "./fix.ts";
import { findImportableNames } from "./import-sources.ts";
import { addImports } from "./missing-imports.ts";
import { addExtension, addNew, addOverride, addThis, useBrackets } from "./omissions.ts";
import { correctSpelling } from "./spelling.ts";
import { markTypeOnly } from "./type-only.ts";
import { removeUnusedImports } from "./unused-imports.ts";

/** The fix to try for each of TypeScript's error codes, such as TS1064. */
const BY_ERROR_CODE: [number[], (context: FixContext, error: CompilerError) => TypeFix | undefined][] = [
  [[1064], addPromiseReturnType],
  [[1103, 1308], addAsync],
  [[2348], addNew],
  [[2662, 2663], addThis],
  [[2834, 2835], addExtension],
  [[4111], useBrackets],
  [[4114, 4115, 4116], addOverride],
  [[2322, 2739, 2740, 2741], addAwait],
  [[2339, 2345, 2349, 2356, 2362, 2363, 2365, 2367, 2461, 2488, 2495, 2736, 2801], addAwait],
];

/** The fixes to try together in one round. A fix that overlaps an earlier one waits for the next round. */
export function proposeCompatibleFixes(project: TypeScriptProject, file: string, errors: CompilerError[]): TypeFix[] {
  const chosen: TypeFix[] = [];

  for (const fix of findFixes(project, file, errors)) {
    const taken = chosen.flatMap((each) => each.edits);
    if (!fix.edits.some((edit) => taken.some((other) => editsOverlap(edit, other)))) chosen.push(fix);
  }

  return chosen;
}

export function findFixes(project: TypeScriptProject, file: string, errors: CompilerError[]): TypeFix[] {
  const checker = project.program().getTypeChecker();
  const context = { ts: project.ts, project, checker, source: project.source(file) };

  // If some module exports a name, it is not treated as a typo or a missing `this`, even when the module is ambiguous.
  const importable = findImportableNames(context, errors);
  const explained = new Set(importable.flatMap((name) => name.errors));
  const others = errors.filter((error) => !explained.has(error));

  return [
    ...addImports(context, importable),
    ...markTypeOnly(context, others),
    ...correctSpelling(context, others),
    ...others.flatMap((error) => fixByCode(context, error) ?? []),
    ...removeUnusedImports(context, errors),
  ];
}

function fixByCode(context: FixContext, error: CompilerError): TypeFix | undefined {
  const [, fixer] = BY_ERROR_CODE.find(([codes]) => codes.includes(error.code)) ?? [];
  return fixer?.(context, error);
}
