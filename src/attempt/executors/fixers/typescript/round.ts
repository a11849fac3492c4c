import { applyEdits } from "../../../../base/text.ts";
import { findOriginalPosition, sortEdits } from "./edits.ts";
import type { TypeFix } from "./fixes/fix.ts";
import { findFixes, proposeCompatibleFixes } from "./fixes/propose.ts";
import type { CompilerError, TypeScriptProject } from "./project.ts";

/** A file at the start of a round, and the fixes proposed for it. All positions refer to `text`. */
interface FileTrial {
  file: string;
  text: string;
  fixes: TypeFix[];
  kept: TypeFix[];
  /** The errors with the kept fixes applied. */
  errors: Set<string>;
  trials: number;
}

/** Each trial type-checks the file again. 40 are enough to find 3 bad fixes among 100, and the next round continues. */
const MAX_TRIALS = 40;

/** The compiler suggests spellings only for its first ten unknown names, so the same error can have either code. */
const EQUIVALENT_CODES: Record<number, number> = { 2552: 2304, 2833: 2503 };

/**
 * Tries all proposed fixes, and leaves the good ones in the project's drafts. `tried` holds the file states that
 * earlier rounds have already handled. Returns whether any fix was kept.
 */
export function runFixRound(project: TypeScriptProject, files: string[], tried: Set<string>): boolean {
  const trials = files.flatMap((file) => prepareTrial(project, file, tried) ?? []);

  // Most fixes are right, so try all files at once, which builds the program only once.
  for (const trial of trials) applyToDraft(project, trial, trial.fixes);
  const doubtful = trials.filter((trial) => !keepIfGood(project, trial, trial.fixes));
  for (const trial of doubtful) applyToDraft(project, trial, []);

  // Fixes in other files may have uncovered errors here. Recount, so that this file's fixes are not blamed.
  for (const trial of doubtful) trial.errors = new Set(project.errors(trial.file).map((error) => errorKey(error)));
  for (const trial of doubtful) bisectFixes(project, trial, trial.fixes);

  return trials.some(({ kept }) => kept.length > 0);
}

function prepareTrial(project: TypeScriptProject, file: string, tried: Set<string>): FileTrial | undefined {
  const { text } = project.source(file);
  const problems = project.errors(file);
  const errors = new Set(problems.map((error) => errorKey(error)));

  const state = [file, text, ...errors].join("\0");
  if (tried.has(state)) return undefined;
  tried.add(state);

  const fixes = proposeCompatibleFixes(project, file, problems);
  return fixes.length > 0 ? { file, text, fixes, errors, kept: [], trials: 0 } : undefined;
}

/** Splits the fixes in halves until the bad ones are isolated, and keeps the rest. */
function bisectFixes(project: TypeScriptProject, trial: FileTrial, fixes: TypeFix[]): void {
  if (++trial.trials > MAX_TRIALS) return;

  applyToDraft(project, trial, fixes);
  if (keepIfGood(project, trial, fixes)) return;

  applyToDraft(project, trial, []);
  if (fixes.length === 1) return;

  const middle = Math.ceil(fixes.length / 2);
  bisectFixes(project, trial, fixes.slice(0, middle));
  bisectFixes(project, trial, fixes.slice(middle));
}

function applyToDraft(project: TypeScriptProject, trial: FileTrial, fixes: TypeFix[]): void {
  const edits = [...trial.kept, ...fixes].flatMap((fix) => fix.edits);
  project.draft(trial.file, applyEdits(trial.text, sortEdits(edits)));
}

/**
 * A fix must remove the error that it was for, and the text that it wrote must be free of errors.
 *
 * An unresolved name has the type `any`, which hides every mistake in how it is used. So a fix that gives a name its
 * real type may uncover errors further on. Those that the next round can fix are no objection. The rest must be fewer
 * than the errors that went away: if a name fits nowhere it is used, it is probably the wrong name. Only a fix tried
 * alone gets this allowance, so that a wrong one cannot hide among right ones.
 */
function keepIfGood(project: TypeScriptProject, trial: FileTrial, fixes: TypeFix[]): boolean {
  const edits = [...trial.kept, ...fixes].flatMap((fix) => fix.edits);
  const after = project.errors(trial.file).map((error) => {
    const { position, written } = findOriginalPosition(error.start, edits);
    return { error, written, identity: errorKey(error, position) };
  });

  const remaining = new Set(after.map((each) => each.identity));
  const fresh = after.filter((each) => !trial.errors.has(each.identity));
  const hasMissed = fixes.some(({ errors }) => errors.some((error) => remaining.has(errorKey(error))));
  if (hasMissed || fresh.some(({ written }) => written)) return false;

  const elsewhere = fresh.map(({ error }) => error);
  const fixable = new Set(findFixes(project, trial.file, elsewhere).flatMap((fix) => fix.errors));
  const uncovered = elsewhere.filter((error) => !fixable.has(error)).length;
  const gone = [...trial.errors].filter((each) => !remaining.has(each)).length;
  const mayUncover = fixes.length === 1 && fixes[0]?.revealsType;
  if (uncovered >= gone || (uncovered > 0 && !mayUncover)) return false;

  trial.kept.push(...fixes);
  trial.errors = remaining;
  return true;
}

/** Identifies an error by code and position. The message is left out, because it changes as types become known. */
function errorKey({ code, start }: CompilerError, position = start): string {
  return `${EQUIVALENT_CODES[code] ?? code} at ${position}`;
}
