import { applyEdits, origin } from "./edits.ts";
import type { Fix } from "./fixes/fix.ts";
import { fixesFor, propose } from "./fixes/propose.ts";
import type { Problem, Project } from "./project.ts";
import { isKept, type Outcome } from "./verdict.ts";

export interface KeptFix {
  file: string;
  line: number;
  description: string;
}

/** A file as the round found it, and the fixes on offer. All positions refer to this text. */
interface Plan {
  file: string;
  text: string;
  fixes: Fix[];
  kept: Fix[];
  /** The errors with the kept fixes applied. */
  errors: Set<string>;
  trials: number;
}

/** Each trial checks the file afresh. 40 are enough to pick 3 bad fixes out of 100, and the next round goes on. */
const MOST_TRIALS = 40;

/** The compiler suggests spellings for its first ten unknown names only, so one error can come under either code. */
const SAME_AS: Record<number, number> = { 2552: 2304, 2833: 2503 };

/** Tries every fix on offer and leaves the good ones in the drafts. `tried` remembers what is not worth repeating. */
export function playRound(project: Project, files: string[], tried: Set<string>): KeptFix[] {
  const plans = files.flatMap((file) => planFor(project, file, tried) ?? []);

  // Most fixes are right, so all the files are tried at once, for the price of one program.
  for (const plan of plans) draft(project, plan, plan.fixes);
  const doubtful = plans.filter((plan) => !keepIfGood(project, plan, plan.fixes));
  for (const plan of doubtful) draft(project, plan, []);

  // The other files' fixes may have uncovered errors here, which these fixes should not answer for.
  for (const plan of doubtful) plan.errors = new Set(project.errors(plan.file).map((error) => identity(error)));
  for (const plan of doubtful) sift(project, plan, plan.fixes);

  return plans.flatMap(({ file, text, kept }) =>
    kept.map(({ errors, description }) => ({ file, description, line: lineAt(text, errors[0]?.start ?? 0) })),
  );
}

function planFor(project: Project, file: string, tried: Set<string>): Plan | undefined {
  const { text } = project.source(file);
  const problems = project.errors(file);
  const errors = new Set(problems.map((error) => identity(error)));

  const state = [file, text, ...errors].join("\0");
  if (tried.has(state)) return undefined;
  tried.add(state);

  const fixes = propose(project, file, problems);
  return fixes.length > 0 ? { file, text, fixes, errors, kept: [], trials: 0 } : undefined;
}

/** Halves the fixes until the bad ones stand alone. */
function sift(project: Project, plan: Plan, fixes: Fix[]): void {
  if (++plan.trials > MOST_TRIALS) return;

  draft(project, plan, fixes);
  if (keepIfGood(project, plan, fixes)) return;

  draft(project, plan, []);
  if (fixes.length === 1) return;

  const middle = Math.ceil(fixes.length / 2);
  sift(project, plan, fixes.slice(0, middle));
  sift(project, plan, fixes.slice(middle));
}

function draft(project: Project, plan: Plan, fixes: Fix[]): void {
  const edits = [...plan.kept, ...fixes].flatMap((fix) => fix.edits);
  project.draft(plan.file, applyEdits(plan.text, edits));
}

function keepIfGood(project: Project, plan: Plan, fixes: Fix[]): boolean {
  const edits = [...plan.kept, ...fixes].flatMap((fix) => fix.edits);
  const after = project.errors(plan.file).map((error) => {
    const { position, written } = origin(error.start, edits);
    return { error, written, identity: identity(error, position) };
  });

  const remaining = new Set(after.map((each) => each.identity));
  const fresh = after.filter((each) => !plan.errors.has(each.identity));
  const elsewhere = fresh.filter((each) => !each.written).map((each) => each.error);
  const fixable = new Set(fixesFor(project, plan.file, elsewhere).flatMap((fix) => fix.errors));

  const outcome: Outcome = {
    gone: [...plan.errors].filter((each) => !remaining.has(each)).length,
    missed: fixes.flatMap((fix) => fix.errors).filter((error) => remaining.has(identity(error))).length,
    caused: fresh.length - elsewhere.length,
    uncovered: elsewhere.filter((error) => !fixable.has(error)).length,
  };
  if (!isKept(outcome, fixes)) return false;

  plan.kept.push(...fixes);
  plan.errors = remaining;
  return true;
}

/** Leaves out the message, whose wording changes as the types in it become known. */
function identity({ code, start }: Problem, position = start): string {
  return `${SAME_AS[code] ?? code} at ${position}`;
}

function lineAt(text: string, position: number): number {
  return text.slice(0, position).split("\n").length;
}
