import { applyEdits, findOriginalPosition } from "./edits.ts";
import { type FixEffect, shouldKeepFixes } from "./fix-effect.ts";
import type { TypeFix } from "./fixes/fix.ts";
import { findFixes, proposeCompatibleFixes } from "./fixes/propose.ts";
import type { CompilerError, TypeScriptProject } from "./project.ts";

export interface KeptFix {
  file: string;
  line: number;
  description: string;
}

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
 * earlier rounds have already handled.
 */
export function runFixRound(project: TypeScriptProject, files: string[], tried: Set<string>): KeptFix[] {
  const trials = files.flatMap((file) => prepareTrial(project, file, tried) ?? []);

  // Most fixes are right, so try all files at once, which builds the program only once.
  for (const trial of trials) applyToDraft(project, trial, trial.fixes);
  const doubtful = trials.filter((trial) => !keepIfGood(project, trial, trial.fixes));
  for (const trial of doubtful) applyToDraft(project, trial, []);

  // Fixes in other files may have uncovered errors here. Recount, so that this file's fixes are not blamed.
  for (const trial of doubtful) trial.errors = new Set(project.errors(trial.file).map((error) => errorKey(error)));
  for (const trial of doubtful) bisectFixes(project, trial, trial.fixes);

  return trials.flatMap(({ file, text, kept }) =>
    kept.map(({ errors, description }) => ({ file, description, line: lineAt(text, errors[0]?.start ?? 0) })),
  );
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
  project.draft(trial.file, applyEdits(trial.text, edits));
}

function keepIfGood(project: TypeScriptProject, trial: FileTrial, fixes: TypeFix[]): boolean {
  const edits = [...trial.kept, ...fixes].flatMap((fix) => fix.edits);
  const after = project.errors(trial.file).map((error) => {
    const { position, written } = findOriginalPosition(error.start, edits);
    return { error, written, identity: errorKey(error, position) };
  });

  const remaining = new Set(after.map((each) => each.identity));
  const fresh = after.filter((each) => !trial.errors.has(each.identity));
  const elsewhere = fresh.filter((each) => !each.written).map((each) => each.error);
  const fixable = new Set(findFixes(project, trial.file, elsewhere).flatMap((fix) => fix.errors));

  const outcome: FixEffect = {
    gone: [...trial.errors].filter((each) => !remaining.has(each)).length,
    missed: fixes.flatMap((fix) => fix.errors).filter((error) => remaining.has(errorKey(error))).length,
    caused: fresh.length - elsewhere.length,
    uncovered: elsewhere.filter((error) => !fixable.has(error)).length,
  };
  if (!shouldKeepFixes(outcome, fixes)) return false;

  trial.kept.push(...fixes);
  trial.errors = remaining;
  return true;
}

/** Identifies an error by code and position. The message is left out, because it changes as types become known. */
function errorKey({ code, start }: CompilerError, position = start): string {
  return `${EQUIVALENT_CODES[code] ?? code} at ${position}`;
}

function lineAt(text: string, position: number): number {
  return text.slice(0, position).split("\n").length;
}
