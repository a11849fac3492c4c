// Finds out which files a check reads, by planting errors in them.
import type { Check, CheckResult } from "../../checks/check.ts";
import { compareRuns, NO_FILE_CHANGES } from "../../checks/compare.ts";
import type { TreeEntry } from "../../workspace/git/repository.ts";
import { type CheckPorts, type PlannedRun, withRunsAhead } from "../ports.ts";
import { listQuotedGroups, plantErrors } from "./plant-errors.ts";

const TIME_BUDGET_MS = 2 * 60_000;
/** These runs are made however slow the check is. */
const MIN_RUNS = 8;
/** How many groups are tried side by side. */
const BATCH_SIZE = 4;
const MIN_SHARE_PER_ROUND = 0.05;

/** Files that all count as read when a check notices an error in one of them. */
export type Group = TreeEntry[];

/** What the runs for one question have cost. It adds up stored durations, so asking again gives the same answer. */
export const createSpending = () => ({ runs: 0, ms: 0 });

interface Question {
  /** The checks to try, in order. */
  checks: Check[];
  tree: string;
  groups: Group[];
  phase: "coverage" | "canary";
  spent?: ReturnType<typeof createSpending>;
}

/** `unread` are the groups that no check noticed, and `untried` those that were still undecided when time ran out. */
export async function findUnreadGroups(
  { checks, groups, spent = createSpending(), ...rest }: Question,
  ports: CheckPorts,
): Promise<{ readers: Check[]; unread: Group[]; untried: Group[] }> {
  const readers: Check[] = [];
  const undecided = new Set<Group>();
  let left = groups;

  for (const check of checks) {
    if (!left.length) break;

    const { read, untried } = await findGroupsRead(check, { ...rest, groups: left, spent }, ports);
    if (read.size) readers.push(check);
    for (const group of untried) undecided.add(group);
    left = left.filter((group) => !read.has(group));
  }
  return {
    readers,
    unread: left.filter((group) => !undecided.has(group)),
    untried: left.filter((group) => undecided.has(group)),
  };
}

async function findGroupsRead(
  check: Check,
  { tree, groups, phase, spent }: Required<Omit<Question, "checks">>,
  ports: CheckPorts,
): Promise<{ read: Set<Group>; untried: Group[] }> {
  const { repository } = (await ports.install(tree)).workspaceConfig;
  const usual = await ports.check(check, tree);
  const hasTime = () => spent.runs < MIN_RUNS || spent.ms < TIME_BUDGET_MS;
  const plan = async (broken: Group[]): Promise<PlannedRun> => [
    { ...check, needsVerdictOnly: usual.passed },
    await plantErrors(repository, tree, broken),
    { phase },
  ];
  async function run(planned: PlannedRun): Promise<CheckResult> {
    const result = await ports.check(...planned);
    spent.runs += 1;
    spent.ms += result.durationMs;
    return result;
  }

  // A file with a test that passed needs no further run.
  const testFiles = new Set(usual.tests.flatMap(({ file, status }) => (status === "pass" ? file : [])));
  const read = new Set(groups.filter((group) => group.some(({ path }) => testFiles.has(path))));
  let left = groups.filter((group) => !read.has(group));

  // Break all groups at once, for as long as the check says which of them it noticed. One run often settles everything.
  while (left.length && hasTime()) {
    const broken = await run(await plan(left));
    if (!detectsErrors(usual, broken)) return { read, untried: [] };

    const noticed = left.length === 1 ? left : listNamedGroups(usual, broken, left);
    for (const group of noticed) read.add(group);
    left = left.filter((group) => !read.has(group));
    // Each round rewrites every file that is left, which costs too much for a tool that names only its first error.
    if (noticed.length < left.length * MIN_SHARE_PER_ROUND) break;
  }

  while (left.length && hasTime()) {
    const batch = new Map<Group, PlannedRun>();
    for (const group of left.splice(0, BATCH_SIZE)) batch.set(group, await plan([group]));
    await withRunsAhead(ports, [...batch.values()], async () => {
      for (const [group, planned] of batch) if (detectsErrors(usual, await run(planned))) read.add(group);
    });
  }
  return { read, untried: left };
}

function listNamedGroups(usual: CheckResult, broken: CheckResult, groups: Group[]): Group[] {
  const { regressions } = compareRuns(usual, broken, NO_FILE_CHANGES);
  const files = new Set(regressions.map(({ file }) => file));
  const quoted = listQuotedGroups([...regressions.map(({ message }) => message), broken.output].join("\n"));
  return groups.filter((group, index) => quoted.has(index) || group.some(({ path }) => files.has(path)));
}

function detectsErrors(usual: CheckResult, broken: CheckResult): boolean {
  if (broken.timedOut) return false;
  if (usual.passed) return !broken.passed || Boolean(broken.empty);

  const { regressions, vanished } = compareRuns(usual, broken, NO_FILE_CHANGES);
  return regressions.length + vanished.length > 0;
}
