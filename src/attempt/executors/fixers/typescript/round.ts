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

/** A file as the round found it, and the fixes on offer. All positions refer to this text. */
interface FileTrial {
  file: string;
  text: string;
  fixes: TypeFix[];
  kept: TypeFix[];
  /** The errors with the kept fixes applied. */
  errors: Set<string>;
  trials: number;
}

/** Each trial checks the file afresh. 40 are enough to pick 3 bad fixes out of 100, and the next round goes on. */
const MAX_TRIALS = 40;

/** The compiler suggests spellings for its first ten unknown names only, so one error can come under either code. */
const EQUIVALENT_CODES: Record<number, number> = { 2552: 2304, 2833: 2503 };

/** Tries every fix on offer and leaves the good ones in the drafts. `tried` remembers what is not worth repeating. */
export function runFixRound(project: TypeScriptProject, files: string[], tried: Set<string>): KeptFix[] {
  const trials = files.flatMap((file) => prepareTrial(project, file, tried) ?? []);

  // Most fixes are right, so all the files are tried at once, for the price of one program.
  for (const trial of trials) applyToDraft(project, trial, trial.fixes);
  const doubtful = trials.filter((trial) => !keepIfGood(project, trial, trial.fixes));
  for (const trial of doubtful) applyToDraft(project, trial, []);

  // The other files' fixes may have uncovered errors here, which these fixes should not answer for.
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

/** Halves the fixes until the bad ones stand alone. */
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

/** Leaves out the message, whose wording changes as the types in it become known. */
function errorKey({ code, start }: CompilerError, position = start): string {
  return `${EQUIVALENT_CODES[code] ?? code} at ${position}`;
}

function lineAt(text: string, position: number): number {
  return text.slice(0, position).split("\n").length;
}
