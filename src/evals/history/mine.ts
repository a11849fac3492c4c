import { join } from "node:path";
import { UserError } from "../../base/errors.ts";
import { isTestFile } from "../../checks/file-kinds.ts";
import type { App } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { MAX_GOAL_TEXT_LENGTH } from "../../operations/goals/text.ts";
import { Halt } from "../../state/queue/ending.ts";
import { GitError } from "../../workspace/git/git.ts";
import { findProject } from "../../workspace/git/project.ts";
import { readCase } from "../case.ts";
import { type CaseCheck, findBrokenCheck } from "../check.ts";
import { addCase, type CaseWriter, hasCase, openCaseWriter } from "./case-writer.ts";
import { type Commit, listRecentCommits } from "./commits.ts";
import { findTestCommands, joinCommands } from "./test-commands.ts";

export interface MineOptions {
  /** Stop after this many new cases. */
  limit?: number;
  /** Look at no more than this many commits. */
  commits?: number;
  since?: number;
  out?: string;
  progress?(commit: MinedCommit, position: number, total: number): void;
}

type UnsuitableReason =
  "known" | "merge" | "no_parent" | "no_message" | "no_tests" | "no_code" | "huge" | "no_check" | "unreadable";
export type SkippedCommitReason = UnsuitableReason | NonNullable<CaseCheck["flaw"]>;

export interface MinedCommit {
  commit: string;
  subject: string;
  outcome: "kept" | SkippedCommitReason;
  /** The name of the case made from the commit. */
  name?: string;
  why?: string;
}

export interface MineResult {
  folder: string;
  lookedAt: number;
  kept: number;
  passedOver: Partial<Record<SkippedCommitReason, number>>;
  commits: MinedCommit[];
}

type CommitOutcome = Omit<MinedCommit, "commit" | "subject">;

const MAX_COMMITS = 100_000;
const MAX_FILES = 30;
const MAX_CHANGED_LINES = 1000;
// A flaky test that passes half of the time survives three rounds once in 64 times.
const ROUNDS = 3;
const PROSE = /\.(md|mdx|rst|adoc|txt)$|^docs?\/|^\.github\/|(^|\/)(AUTHORS|CHANGE(S|LOG)|LICENSE|NEWS|README)$/;

/** Makes a case of each commit whose tests fail on its parent and pass on it. It only reads the checkout. */
export async function mineHistory(app: App, caller: Caller, options: MineOptions = {}): Promise<MineResult> {
  const { limit = 20, commits: maxCommits = 200, since, out, progress } = options;
  if (maxCommits > MAX_COMMITS) throw new UserError("--commits is past the limit of 100,000. Give a smaller number.");

  const project = await findProject(caller.folder, caller.env);
  const history = await listRecentCommits(project, caller.env, maxCommits, since);
  const writer = await openCaseWriter(app, caller, project, out);
  const mined: MineResult = { folder: writer.folder, lookedAt: 0, kept: 0, passedOver: {}, commits: [] };

  for (const commit of history) {
    if (mined.kept >= limit) break;
    caller.signal.throwIfAborted();

    const verdict = await mineCommit(writer, commit).catch(outcomeOfError);
    const result = { commit: commit.hash, subject: commit.message.split("\n")[0] ?? "", ...verdict };
    if (verdict.outcome === "kept") mined.kept++;
    else mined.passedOver[verdict.outcome] = (mined.passedOver[verdict.outcome] ?? 0) + 1;

    mined.lookedAt = mined.commits.push(result);
    progress?.(result, mined.lookedAt, history.length);
  }

  // The cause would be the same in every case, so one is tried.
  const first = mined.commits.find(({ outcome }) => outcome === "kept")?.name;
  const problem = first && (await findBrokenCheck(writer.evalRun, readCase(join(writer.folder, first))));
  if (problem) caller.warn(`Until this is mended, each trial will be a fault. ${problem}`);
  return mined;
}

function outcomeOfError(error: unknown): CommitOutcome {
  if (error instanceof Halt) return { outcome: "setup", why: error.message };
  // A partial clone lacks the files of old commits.
  if (error instanceof GitError) return { outcome: "unreadable", why: error.message };
  throw error;
}

async function mineCommit(writer: CaseWriter, { hash, parents, message, goalId }: Commit): Promise<CommitOutcome> {
  const name = `commit-${hash.slice(0, 10)}`;
  const [start] = parents;
  if (hasCase(writer, name)) return { outcome: "known", name };
  if (!start) return { outcome: "no_parent" };
  if (parents.length > 1) return { outcome: "merge" };
  if (!/[\p{L}\p{N}]/u.test(message)) return { outcome: "no_message" };

  const changes = await writer.repository.changes(start, hash);
  const hidden = changes.filter(({ path }) => isTestFile(path));
  const solution = changes.filter(({ path }) => !isTestFile(path));
  if (!hidden.some(({ after }) => after)) return { outcome: "no_tests" };
  if (solution.every(({ path }) => PROSE.test(path))) return { outcome: "no_code" };

  const isHuge = changes.length > MAX_FILES || message.length > MAX_GOAL_TEXT_LENGTH;
  if (isHuge || (await changedLines(writer, start, hash)) > MAX_CHANGED_LINES) return { outcome: "huge" };

  const verify = joinCommands(await findTestCommands(writer, hash, hidden));
  if (!verify) return { outcome: "no_check" };

  // A correct change may have to update these tests. Cheating in them gains nothing, because hidden/ replaces them.
  const allowEdit = hidden.filter(({ before }) => before).map(({ path }) => path);
  const fields = {
    goal: message,
    verify,
    allowEdit,
    description: `From commit ${hash}`,
    labels: ["mined"],
    sourceGoalId: goalId,
  };
  const { flaw, why } = await addCase(writer, { name, fields, start, hidden, solution }, ROUNDS);
  return flaw ? { outcome: flaw, why } : { outcome: "kept", name };
}

async function changedLines({ repository }: CaseWriter, from: string, to: string): Promise<number> {
  const counts = String(await repository.diff(from, to, "--shortstat")).match(/\d+(?= (insertion|deletion))/g) ?? [];
  return counts.map(Number).reduce((sum, count) => sum + count, 0);
}
