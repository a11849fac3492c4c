import { formatCount } from "../base/units.ts";
import type { Ending } from "../state/queue/ending.ts";
import { getTaskText } from "../state/queue/goal.ts";
import { gradeEvidence } from "../state/queue/receipt.ts";
import { describeRule } from "../state/trace/narrate.ts";
import { branchName, publishBranch } from "../workspace/git/branch.ts";
import { readGitPreferences } from "../workspace/git/project.ts";
import { saveSummary } from "./attempts/attempt-records.ts";
import { type AcceptedAttempt, hasModelWorked } from "./attempts/make-attempt.ts";
import {
  describeWholeChange,
  formatCommitMessage,
  sanitizeForPublishing,
  withoutClosingKeywords,
} from "./commit-message.ts";
import { listRuleUses } from "./learning/rules.ts";
import { buildReceipt, describeSkippedHooks } from "./receipt.ts";
import type { GoalRun } from "./setup/goal-run.ts";
import { chooseSubject, fitToLog, readProjectSubjects } from "./subject.ts";

/** Commits accepted work with its receipt, and leaves the branch in the user's repository. */
export async function finishGoal(run: GoalRun, { work, accepted, earlier }: AcceptedAttempt): Promise<Ending> {
  const { goal, context, writer } = run;
  const { repository } = context.workspaceConfig;
  const { project, snapshot, env } = goal.spec;
  if (work.tree === context.start) {
    writer.updateResult({ answer: work.report });
    const verdict = goal.spec.request.skipReview ? "no reviewer has read" : "the reviewer approved";
    return { status: "done", reason: null, message: `It has an answer, which ${verdict}.` };
  }

  const subtasks = writer.result().subtasks.map(({ title, team }) => `${title} (${team})`);
  const uses = await listRuleUses(run, work.tree);
  const { examples } = writer.result();
  const notes = [
    ...accepted.notes,
    ...(subtasks.length ? [`Merged from ${formatCount(subtasks.length, "subtask")}: ${subtasks.join("; ")}.`] : []),
    ...uses.map(
      ({ rule, sites }) =>
        `A rule mended ${formatCount(sites.length, "finding")} (${rule.code}) with no model call: ${describeRule(rule)}.`,
    ),
    ...(examples ? [`The agent was shown as examples: ${examples.join(", ")}.`] : []),
  ];
  const { author, commitHooks } = await readGitPreferences(project, env);
  const notChecked = [...accepted.notChecked, ...describeSkippedHooks(commitHooks)];
  const receipt = await buildReceipt(context, work.tree, { ...accepted, notes, notChecked }, earlier);
  const evidence = gradeEvidence(receipt);

  // For a goal with a number, the accepted attempt may not be the last one.
  if (hasModelWorked(writer)) saveSummary(writer, work);
  writer.updateResult({ title: writer.result().title ?? (await chooseTitle(run, work.tree)) });

  // The commit is saved, because a new commit after a restart would give the user a second branch.
  const saved = writer.checkpoints(`commit-${receipt.tree}`);
  if (!saved.steps.length) {
    const description = describeWholeChange({ ...goal, result: writer.result() });
    const message = writer.redact(formatCommitMessage(goal, description, receipt));
    saved.add(await repository.commit(receipt.tree, snapshot.commit, message, author));
  }
  const [commit = ""] = saved.steps;

  const name = branchName(goal.id, getTaskText(goal));
  const branch = project.git && (await publishBranch(repository, { name, commit, known: snapshot.head }, env));
  const ruleFindings = uses.reduce((sum, { sites }) => sum + sites.length, 0);
  writer.updateResult({ ruleFindings, evidence, branch, commit, receipt, checks: receipt.checks });

  const place = branch ? `The change is on the branch ${branch}` : "The change is ready";
  const snapshotNote = branch && snapshot.hasUncommitted ? ", after a commit that holds your uncommitted work" : "";
  const scope = goal.originalId ? ` It includes the work of goal ${goal.revisesId}.` : "";
  return { status: "done", reason: null, message: `${place}${snapshotNote}.${scope}` };
}

async function chooseTitle(run: GoalRun, tree: string): Promise<string> {
  const { goal, context, writer } = run;
  const changes = await context.workspaceConfig.repository.changes(context.start, tree);
  // Secrets are masked before the subject is shortened, because half a secret would not be recognised.
  const [text = "", summary = ""] = [goal.text, writer.result().summary ?? ""].map((each) =>
    writer.redact(sanitizeForPublishing(goal, each)),
  );
  const subject = chooseSubject(
    goal.spec.request.issue ? withoutClosingKeywords(text) : text,
    withoutClosingKeywords(summary),
  );
  const paths = changes.map(({ path }) => path);
  return fitToLog(subject, await readProjectSubjects(run), paths);
}
