import type { Ending } from "../../state/queue/ending.ts";
import type { TreeChange } from "../../workspace/git/repository.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";
import type { AttemptSpec, CheckPorts, ExecutorResult } from "../executors/executor.ts";

/** What validators have found in a result's favour, and what they could not look at. */
export interface SupportingEvidence {
  proof: string[];
  /** New tests that fail without the change. They are proof once the reviewer confirms that they test the goal. */
  failingBefore: string[];
  /** What only a reader can judge, such as an edit to a test. It goes to the reviewer and onto the receipt. */
  concerns: string[];
  notes: string[];
  notChecked: string[];
}

/** A person's own change is judged too, and has no team. */
type JudgedSpec = Omit<AttemptSpec, "team" | "learnings"> &
  Partial<Pick<AttemptSpec, "team">> & {
    /** The user's notes and answers. */
    notes?: string[];
    /** The reviewer reads this change before it can be done, or read it before it was stored for replay. */
    isReviewed?: boolean;
  };

export interface Candidate {
  spec: JudgedSpec;
  workspaceConfig: WorkspaceConfig;
  work: ExecutorResult;
  /** From the goal's start to `work.tree`: the whole change, whichever attempt made it. */
  changes: TreeChange[];
  /** What the validators before this one found. */
  found: SupportingEvidence;
}

export interface Rejection {
  /** One line, for people. */
  why: string;
  /** More for the next attempt, where `why` and the checks' own findings do not say it all. */
  feedback?: string;
  /** Files that the next attempt gets back as they were. */
  revert?: string[];
  /** The cap that kept the validator from deciding. */
  limit?: Ending;
}

export type Judgement = Partial<SupportingEvidence> & { rejected?: Rejection };

/** What decides. It changes nothing. */
export interface Validator<Ports extends CheckPorts = CheckPorts> {
  name: string;
  judge(candidate: Candidate, ports: Ports): Promise<Judgement>;
}

export const createEmptySupport = (): SupportingEvidence => ({
  proof: [],
  failingBefore: [],
  concerns: [],
  notes: [],
  notChecked: [],
});

export function addSupport(support: SupportingEvidence, more: Partial<SupportingEvidence>): void {
  for (const kind of Object.keys(support) as (keyof SupportingEvidence)[]) support[kind].push(...(more[kind] ?? []));
}

export async function createCandidate(spec: JudgedSpec, work: ExecutorResult, ports: CheckPorts): Promise<Candidate> {
  const { workspaceConfig } = await ports.install(spec.start);
  return {
    spec,
    workspaceConfig,
    work,
    changes: await workspaceConfig.repository.changes(spec.start, work.tree),
    found: { ...createEmptySupport(), notes: [...(work.notes ?? [])] },
  };
}
