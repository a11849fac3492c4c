import { narrowToRelated } from "../../checks/related-tests.ts";
import type { Ending } from "../../state/queue/ending.ts";
import type { ChangeFacts } from "../../state/queue/result.ts";
import type { TreeChange } from "../../workspace/git/repository.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";
import type { ExecutorResult } from "../executors/executor.ts";
import type { CheckPorts } from "../ports.ts";
import type { AttemptSpec } from "../spec.ts";

/**
 * Judges the result of an attempt, and changes nothing. Validators run in order, and the first rejection ends the
 * attempt. A result is accepted when none rejects it.
 *
 * To add one, write a file like changed.ts, and list it in ../validate.ts: in `STATIC_VALIDATORS` if it only reads
 * the change, or in `DYNAMIC_VALIDATORS` if it runs code. test/seams.test.ts runs every entry of both lists.
 */
export interface Validator<Ports extends CheckPorts = CheckPorts> {
  /** Stored with a rejection, to say who rejected. */
  name: string;
  /** Returns `{}` if the validator has no objection and no evidence to add. */
  judge(candidate: Candidate, ports: Ports): Promise<Judgement>;
}

/** The evidence that validators have found for a result, and its limits. */
export interface SupportingEvidence {
  /** Sentences that show that the goal is met, such as a check that failed at the start and passes now. */
  proof: string[];
  /** New tests that fail without the change. They are proof once the reviewer confirms that they test the goal. */
  failingBefore: string[];
  /** Other sentences that are proof once the reviewer confirms that the new tests test the goal. */
  unconfirmed: string[];
  /** Things that a program cannot judge, such as an edit to a test. They go to the reviewer and onto the receipt. */
  concerns: string[];
  /** Remarks for the receipt. */
  notes: string[];
  /** What could not be verified, for the receipt. */
  notChecked: string[];
  facts: ChangeFacts;
}

/** An `AttemptSpec` whose team is optional, because a change that a person made can be judged too. */
type JudgedSpec = Omit<AttemptSpec, "team" | "learnings"> &
  Partial<Pick<AttemptSpec, "team">> & {
    /** The user's notes and answers. */
    notes?: string[];
    /** The reviewer reads this change before it can be done, or read it before it was stored for replay. */
    isReviewed?: boolean;
  };

/** The result that is being judged. */
export interface Candidate {
  spec: JudgedSpec;
  workspaceConfig: WorkspaceConfig;
  work: ExecutorResult;
  /** The whole change from the goal's start to `work.tree`, including the work of earlier attempts. */
  changes: TreeChange[];
  /** What the validators before this one found. */
  found: SupportingEvidence;
}

export interface Rejection {
  /** The reason in one line, for the user. */
  why: string;
  /** Further advice for the next attempt, beyond `why` and the checks' findings. */
  feedback?: string;
  /** Files whose changes are undone before the next attempt. */
  revert?: string[];
  /** Set if a spending or time limit stopped the validator before it could decide. */
  limit?: Ending;
}

export type Judgement = Partial<SupportingEvidence> & { rejected?: Rejection };

export const createEmptySupport = (): SupportingEvidence => ({
  proof: [],
  failingBefore: [],
  unconfirmed: [],
  concerns: [],
  notes: [],
  notChecked: [],
  facts: {},
});

export function addSupport(support: SupportingEvidence, more: Partial<SupportingEvidence>): void {
  const { facts, ...lists } = support;
  for (const kind of Object.keys(lists) as (keyof typeof lists)[]) lists[kind].push(...(more[kind] ?? []));
  Object.assign(facts, more.facts);
}

export async function createCandidate(spec: JudgedSpec, work: ExecutorResult, ports: CheckPorts): Promise<Candidate> {
  const { workspaceConfig } = await ports.install(spec.start);
  const related = await narrowToRelated(spec.relatedChecks ?? [], workspaceConfig.repository, spec.start, work.tree);
  return {
    spec: { ...spec, checks: [...spec.checks, ...related], relatedChecks: [] },
    workspaceConfig,
    work,
    changes: await workspaceConfig.repository.changes(spec.start, work.tree),
    found: { ...createEmptySupport(), notes: [...(work.notes ?? [])] },
  };
}
