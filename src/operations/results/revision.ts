import { describeWholeChange } from "../../coordinator/commit-message.ts";
import { listSummaries } from "../../coordinator/setup/background.ts";
import type { NewGoal } from "../../state/queue/enqueue.ts";
import {
  type Goal,
  type GoalConfig,
  type GoalRequest,
  getTaskText,
  getTitle,
  type Revision,
} from "../../state/queue/goal.ts";
import { listGoalNotes } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";
import type { Snapshot } from "../../workspace/snapshot/snapshot.ts";
import type { GoalOptions } from "../goals/options.ts";
import { updateRequest } from "../goals/request.ts";

/** Where a revision starts: the files that it is judged against, and those files with the earlier work. */
export type RevisionStart = Pick<Revision, "tree" | "conflicts" | "branchTip"> & { snapshot: Snapshot };

export type RevisionPlan = RevisionStart &
  Pick<Revision, "kind" | "feedback" | "capsOfGoalId"> & {
    text: string;
    /** What the user asks for. */
    note?: string;
  };

/** Builds the goal that revises `earlier`. */
export function buildRevision(
  store: Store,
  earlier: Goal,
  { text, note, snapshot, kind, tree, conflicts, branchTip, feedback, capsOfGoalId }: RevisionPlan,
  { config, request }: { config: GoalConfig; request: GoalRequest },
): NewGoal {
  const revision: Revision = {
    kind,
    tree,
    conflicts,
    branchTip,
    feedback,
    capsOfGoalId,
    originalText: getTaskText(earlier),
    originalTitle: getTitle(earlier),
    summaries: listSummaries(earlier),
    earlierBody: describeWholeChange(earlier).body,
  };
  const hasSameStart = snapshot === earlier.spec.snapshot;
  return {
    text,
    priority: earlier.priority,
    afterId: (hasSameStart && earlier.afterId) || undefined,
    revisesId: earlier.id,
    originalId: earlier.originalId ?? earlier.id,
    notes: [...listGoalNotes(store, earlier.id), ...(note ? [note] : [])],
    spec: { ...config, project: earlier.spec.project, snapshot, request, revision, round: 0 },
  };
}

/** A revision has the earlier goal's options. New checks and `--allow-edit` globs add to those. */
export function inheritRequest({ spec: { request }, result }: Goal, options: GoalOptions): GoalRequest {
  const { until = [], check = [], allowEdit = [] } = options;
  // The earlier command has done its work. The team stays, so that an answer is revised by a team that only reads.
  const earlier = {
    ...request,
    run: undefined,
    plan: "auto" as const,
    team: result?.answer ? (result.team ?? undefined) : request.team,
  };
  return updateRequest(earlier, {
    ...options,
    until: request.until,
    check: [...request.check, ...until, ...check],
    allowEdit: [...request.allowEdit, ...allowEdit],
  });
}
