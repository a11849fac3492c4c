import { UserError } from "../config/user-error.ts";
import { takeBaseline } from "../coordinator/baseline.ts";
import type { Grounds } from "../coordinator/grounds.ts";
import { evidenceOf, writeReceipt } from "../coordinator/receipt.ts";
import type { Request } from "../queue/goal.ts";
import { recordOwnCheck } from "../trace/own-checks.ts";
import { aimed } from "../validators/aimed.ts";
import { guard } from "../validators/guard/index.ts";
import { newTests } from "../validators/new-tests.ts";
import { regressions } from "../validators/regressions.ts";
import { addSupport } from "../validators/validator.ts";
import { userGit } from "../workspace/git.ts";
import { findProject, type Project } from "../workspace/project.ts";
import { Repository } from "../workspace/repository.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import { type Caller, snapshotNow } from "./caller.ts";
import { circumstancesOf, withConsent } from "./circumstances.ts";
import { finishedChange, withGrounds } from "./grounds.ts";
import type { GoalOptions } from "./options.ts";
import { requestOf } from "./submit.ts";

export type OwnCheck = Awaited<ReturnType<typeof checkOwnChange>>;

const MAIN_BRANCHES = ["origin/HEAD", "origin/main", "origin/master", "main", "master"];

/** Judges the user's own change as a goal's would be, with no model. `text` says what the change is meant to do. */
export async function checkOwnChange(caller: Caller, given: { base?: string; text?: string }, options: GoalOptions) {
  const project = await findProject(caller.folder, caller.env);
  const goal = { text: given.text ?? "", request: requestOf(options) };
  const circumstances = await withConsent(
    caller,
    project.root,
    await circumstancesOf(caller, project.root, goal.request),
  );

  const repository = new Repository(caller.paths, project, caller.env.PATH);
  const now = await snapshotNow(caller, repository);
  const base = await findBase(caller, project, now, given.base);
  const tree = await repository.treeOf(now.commit);

  const spec = {
    ...circumstances,
    ...goal,
    project,
    snapshot: { commit: base, head: base, branch: null, hasUncommitted: false },
  };
  const verdict = await withGrounds(caller, spec, (grounds) => judge(grounds, tree, goal));

  const result = { base, ...verdict };
  if (result.files.length) recordOwnCheck(caller.store, project.root, result);
  return result;
}

/** Unlike an attempt, this goes on after a rejection, so that the author hears of everything at once. */
async function judge(grounds: Grounds, tree: string, goal: { text: string; request: Request }) {
  await takeBaseline(grounds, { stopIfMet: false });
  const candidate = await finishedChange(grounds, tree, goal);
  const problems: { by: string; why: string; detail: string }[] = [];

  for (const { name, judge } of [guard, aimed, regressions, newTests]) {
    const { rejected, ...support } = await judge(candidate, grounds.ports);
    if (rejected) problems.push({ by: name, why: rejected.why, detail: rejected.feedback ?? "" });
    addSupport(candidate.found, support);
  }

  const receipt = await writeReceipt(grounds, tree, candidate.found);
  const passed = problems.length === 0;
  return {
    passed,
    evidence: passed ? evidenceOf(receipt) : null,
    files: candidate.changes.map(({ path }) => path),
    problems,
    ...receipt,
  };
}

/** Where the change began: at the ref that was named, else at HEAD for uncommitted work, else at the main branch. */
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
