import { aimedChecksValidator } from "../../attempt/validators/aimed-checks.ts";
import { guard } from "../../attempt/validators/guard/index.ts";
import { movedExpectationsValidator } from "../../attempt/validators/moved-expectations.ts";
import { newTestsValidator } from "../../attempt/validators/new-tests.ts";
import { probesValidator } from "../../attempt/validators/probes/index.ts";
import { regressionsValidator } from "../../attempt/validators/regressions.ts";
import { runningCodeValidator } from "../../attempt/validators/running-code.ts";
import { addSupport } from "../../attempt/validators/validator.ts";
import { UserError } from "../../base/errors.ts";
import { buildReceipt } from "../../coordinator/receipt.ts";
import { takeBaseline } from "../../coordinator/setup/baseline.ts";
import type { CheckContext } from "../../coordinator/setup/check-context.ts";
import type { GoalRequest } from "../../state/queue/goal.ts";
import { gradeEvidence } from "../../state/queue/receipt.ts";
import { recordOwnCheck } from "../../state/trace/own-checks.ts";
import { userGit } from "../../workspace/git/git.ts";
import { findProject, type Project } from "../../workspace/git/project.ts";
import { Repository } from "../../workspace/git/repository.ts";
import type { Snapshot } from "../../workspace/snapshot/snapshot.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import type { GoalOptions } from "../goals/options.ts";
import { createRequest } from "../goals/request.ts";
import { createCandidateFromTree, withCheckContext } from "./local-checks.ts";
import { loadConfirmedConfig } from "./sandbox-consent.ts";
import { snapshotProject } from "./snapshot.ts";

export type OwnCheckResult = Awaited<ReturnType<typeof checkOwnChange>>;

const MAIN_BRANCHES = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/** Validates the user's own change in the same way as a goal's, without a model. `text` says what it is meant to do. */
export async function checkOwnChange(
  app: App,
  caller: Caller,
  given: { base?: string; text?: string },
  options: GoalOptions,
) {
  const project = await findProject(caller.folder, caller.env);
  const goal = { text: given.text ?? "", request: createRequest(options) };
  const config = await loadConfirmedConfig(app.paths, caller, project.root, goal.request);

  const repository = new Repository(app.paths, project, caller.env.PATH);
  const now = await snapshotProject(app.paths, caller, repository);
  const base = await findBase(caller, project, now, given.base);
  const tree = await repository.resolveTree(now.commit);

  const spec = {
    ...config,
    ...goal,
    project,
    snapshot: { commit: base, head: base, branch: null, hasUncommitted: false },
  };
  const verdict = await withCheckContext(app, caller, spec, (checkContext) =>
    validateChange(checkContext, tree, { ...goal, probeBudgetMs: config.settings.probeBudget }),
  );

  const result = { base, ...verdict };
  if (result.files.length) recordOwnCheck(app.store, project.root, result);
  return result;
}

/** Runs every validator, even after a rejection, so that the author sees all problems at once. */
async function validateChange(
  checkContext: CheckContext,
  tree: string,
  goal: { text: string; request: GoalRequest; probeBudgetMs?: number },
) {
  await takeBaseline(checkContext, { stopIfMet: false });
  const candidate = await createCandidateFromTree(checkContext, tree, goal);
  const problems: { by: string; why: string; detail: string }[] = [];

  for (const { name, judge } of [guard, aimedChecksValidator, regressionsValidator, newTestsValidator]) {
    const { rejected, ...support } = await judge(candidate, checkContext.ports);
    if (rejected) problems.push({ by: name, why: rejected.why, detail: rejected.feedback ?? "" });
    addSupport(candidate.found, support);
  }

  // The author may have reasons for a test that catches no new fault, so here that is only a concern.
  for (const { judge } of problems.length ? [] : [movedExpectationsValidator, runningCodeValidator, probesValidator]) {
    const { rejected, ...support } = await judge(candidate, checkContext.ports);
    addSupport(
      candidate.found,
      rejected ? { concerns: [`${rejected.why.replace(/^./, (letter) => letter.toUpperCase())}.`] } : support,
    );
  }

  const receipt = await buildReceipt(checkContext, tree, candidate.found);
  const passed = problems.length === 0;
  return {
    passed,
    evidence: passed ? gradeEvidence(receipt) : null,
    files: candidate.changes.map(({ path }) => path),
    problems,
    ...receipt,
  };
}

/** Finds the commit to compare with: the named ref, else HEAD if there is uncommitted work, else the main branch. */
async function findBase({ env }: Caller, project: Project, now: Snapshot, named: string | undefined): Promise<string> {
  const { head } = now;
  if (!head) throw new UserError("There is no commit to compare with. Make one, then check what you change after it.");

  const forkPoint = (ref: string) =>
    userGit(project.root, env)(["merge-base", "--end-of-options", ref, head]).catch(() => undefined);
  if (named !== undefined) {
    const base = await forkPoint(named);
    if (!base)
      throw new UserError(
        `"${named}" is no commit that shares history with HEAD. In a shallow clone, fetch it with more depth.`,
      );
    return base;
  }

  if (now.commit !== head) return head;
  return (await Promise.all(MAIN_BRANCHES.map(forkPoint))).find(Boolean) ?? head;
}
