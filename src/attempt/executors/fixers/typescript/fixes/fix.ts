import type TypeScript from "typescript";
import type { TextEdit } from "../../../../../base/text.ts";
import type { Compiler } from "../compiler.ts";
import type { CompilerError, TypeScriptProject } from "../project.ts";

export interface TypeFix {
  /** The errors that it must remove. */
  errors: CompilerError[];
  edits: TextEdit[];
  /** The fix gives a name its real type instead of `any`, so it may uncover errors that were hidden. */
  revealsType?: boolean;
}

/** The file being repaired. */
export interface FixContext {
  ts: Compiler;
  project: TypeScriptProject;
  source: TypeScript.SourceFile;
  checker: TypeScript.TypeChecker;
}

/** The language service's fixes of these kinds, leaving out any that would change another file. */
export function getServiceFixes(
  context: FixContext,
  error: CompilerError,
  names: string[],
): TypeScript.CodeFixAction[] {
  const { ts, project, source } = context;
  const { start, length, code } = error;
  const format = ts.getDefaultFormatCodeSettings();

  try {
    return project.service
      .getCodeFixesAtPosition(source.fileName, start, start + length, [code], format, {})
      .filter(({ fixName }) => names.includes(fixName))
      .filter(({ changes }) => changes.every((change) => change.fileName === source.fileName));
  } catch {
    // The language service throws on some unusual code. Skip this fix and go on with the others.
    return [];
  }
}

export function toTextEdits(action: TypeScript.CodeFixAction): TextEdit[] {
  return action.changes
    .flatMap((change) => change.textChanges)
    .map(({ span, newText }) => ({ start: span.start, end: span.start + span.length, text: newText }));
}

/** The smallest node that contains a span of the file. */
export function findNodeAt({ source }: FixContext, { start, length }: TypeScript.TextSpan): TypeScript.Node {
  function within(node: TypeScript.Node): TypeScript.Node {
    const covers = (child: TypeScript.Node) => start + length <= child.end && child.getStart(source) <= start;
    return node.forEachChild((child) => (covers(child) ? within(child) : undefined)) ?? node;
  }

  return within(source);
}
