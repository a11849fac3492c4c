import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { findSecretsInCommand } from "../../base/secrets/command.ts";
import { isTestFile } from "../../checks/file-kinds.ts";
import type { App } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { requireGoal } from "../../operations/goals/lookup.ts";
import { type Goal, isActive } from "../../state/queue/goal.ts";
import { REDACTED } from "../../state/trace/redact.ts";
import type { CaseCheck } from "../check.ts";
import { addCase, type CaseDraft, hasCase, openCaseWriter } from "./case-writer.ts";
import { findTestCommands, joinCommands } from "./test-commands.ts";

export interface CapturedCase extends CaseCheck {
  folder: string;
  verify: string;
}

const VERIFY_ADVICE = "Give a command that fails before the change and passes after it: --verify <command>";

/** Makes an eval case from a goal that has ended. A goal that was not done gives a case without a solution. */
export async function captureGoal(
  app: App,
  caller: Caller,
  id: string | number,
  options: { verify?: string; out?: string } = {},
): Promise<CapturedCase> {
  const goal = requireGoal(app.store, id);
  requireCapturable(goal);

  const name = `goal-${goal.id}`;
  const writer = await openCaseWriter(app, caller, goal.spec.project, options.out);
  const folder = join(writer.folder, name);
  if (hasCase(writer, name))
    throw new UserError(`${folder} exists already. Delete it, or name another suite with --out.`);

  const start = goal.result?.receipt?.startTree ?? goal.spec.snapshot.commit;
  const commit = goal.status === "done" ? goal.result?.commit : null;
  const solution = commit ? await writer.repository.changes(start, commit) : [];
  if (goal.status === "done" && !solution.length)
    throw new UserError(`Goal ${goal.id} changed nothing, so there is nothing to do again. Capture one that did.`);

  const hidden = solution.filter(({ path }) => isTestFile(path));
  const asked = options.verify ? [options.verify] : requiredCommands(goal);
  const needsTests = commit && hidden.length && !options.verify && !hadFailingCheck(goal);
  const verify = joinCommands([...asked, ...(needsTests ? await findTestCommands(writer, commit, hidden) : [])]);
  if (!verify)
    throw new UserError(
      `Goal ${goal.id} aimed at no check and has no new test to tell right from wrong. ${VERIFY_ADVICE}`,
    );

  const draft: CaseDraft = { name, fields: buildCaseFields(goal, verify), start, hidden, solution };
  let check = await addCase(writer, draft);
  // If the goal was to write or fix tests, the hidden tests are themselves the solution, so they are not hidden.
  if (check.flaw === "passes_untouched" && hidden.length && asked.length)
    check = await addCase(writer, { ...draft, hidden: [] });

  if (check.outcome !== "unsound") return { ...check, folder, verify };
  throw new UserError(
    `Goal ${goal.id} makes no sound case. ${check.why}${check.flaw === "setup" ? "" : `\n${VERIFY_ADVICE}`}`,
  );
}

function requireCapturable(goal: Goal): void {
  const { id, status, pruned, project } = goal;
  if (isActive(goal))
    throw new UserError(`Goal ${id} is still ${status}.`, [nextStep("Wait for its end with", "wait", id)]);
  if (pruned) throw new UserError(`The files of goal ${id} were removed by garbage collection. Capture a newer goal.`);
  if (!existsSync(project)) throw new UserError(`The project is no longer at ${project}. Move it back.`);
}

const requiredChecks = ({ result }: Goal) => (result?.checks ?? []).filter(({ role }) => role !== "watched");

const hadFailingCheck = (goal: Goal) => requiredChecks(goal).some(({ before }) => before === "fail");

const isShareable = (command: string) => !command.includes(REDACTED) && !findSecretsInCommand(command).length;

function requiredCommands(goal: Goal): string[] {
  const { until, check } = goal.spec.request;
  const records = requiredChecks(goal);

  // The goal aimed at part of a check. Without a solution to try, we could not tell whether the whole check asks for
  // more.
  const partial = records.find(({ scope }) => scope.length);
  if (partial && goal.status !== "done")
    throw new UserError(`Goal ${goal.id} aimed at only a part of \`${partial.command}\`. ${VERIFY_ADVICE}`);
  const commands = [...records.map(({ command }) => command), ...until, ...check];
  if (!commands.every(isShareable))
    throw new UserError(
      `A check of goal ${goal.id} holds a password, and a case is a file that may be committed. ${VERIFY_ADVICE}`,
    );
  return commands;
}

/** The case keeps what the goal asked for. The model and the budget are left to each run of the suite. */
function buildCaseFields({ id, text, spec }: Goal, verify: string): CaseDraft["fields"] {
  const { until, check, allowEdit, require, review, network, team, tags } = spec.request;
  const checks = { until: until.filter(isShareable), check: check.filter(isShareable) };
  const options = { ...checks, allowEdit, require, review, network, team, tag: tags };
  const { metric } = spec.request;
  const number = metric && isShareable(metric.command) && { [metric.direction]: metric.command, target: metric.target };
  return { goal: text, verify, ...options, ...number, labels: ["captured"], sourceGoalId: id };
}
