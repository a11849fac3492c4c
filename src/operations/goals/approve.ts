import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { writeFileAtomically } from "../../base/atomic-file.ts";
import { formatRule, isRuleWritable } from "../../base/config/permission-rule.ts";
import { loadUserSettings } from "../../base/config/settings.ts";
import { NotFoundError, UserError, WrongStateError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { makePrivateFolder, type Paths } from "../../base/paths.ts";
import { readTextFile } from "../../base/text-file.ts";
import { type Approval, answerApproval, findApproval } from "../../state/approvals/approvals.ts";
import { awaitsApproval } from "../../state/queue/goal.ts";
import { markQueuedAgain } from "../../state/queue/user-actions.ts";
import type { Store } from "../../state/store/store.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { queueWithKeys } from "../daemon-client/handover.ts";
import { loadGoalConfig } from "./goal-config.ts";
import { parseId, requireGoal } from "./lookup.ts";
import { maskKeys, parseMessage } from "./text.ts";

export type ApprovalDecision = { status: "approved"; always?: boolean } | { status: "denied"; message?: string };

export function requireApproval(store: Store, id: string | number): Approval {
  const approval = findApproval(store, parseId(id));
  if (!approval) throw new NotFoundError(`There is no approval ${id}.`, [nextStep("To see what needs you", "status")]);
  return approval;
}

/** Records the user's decision and queues the goal again. The goal resumes at the tool call that needed approval. */
export async function decideApproval(
  app: App,
  caller: Caller,
  id: string | number,
  decision: ApprovalDecision,
): Promise<Approval> {
  const { paths, store } = app;
  const approval = requireApproval(store, id);

  const goal = requireGoal(store, approval.goalId);
  const closed = () =>
    new WrongStateError(`Approval ${approval.id} is no longer open.`, [nextStep("To see its goal", "show", goal.id)]);
  if (approval.status === "expired")
    throw new WrongStateError(`Approval ${approval.id} has expired.`, [
      nextStep("To be asked again", "retry", goal.id),
    ]);
  if (approval.status !== "pending" || !awaitsApproval(goal)) throw closed();

  const message =
    decision.status === "denied" && decision.message?.trim()
      ? maskKeys(paths, caller, goal.spec, parseMessage(decision.message, "reason"))
      : undefined;
  if (decision.status === "approved" && decision.always) await saveAllowRules(paths, caller, approval);

  // Settings are read again, but the models stay the same, because the goal resumes its conversation with them.
  const fresh = await loadGoalConfig(paths, caller, goal.project, goal.spec.request);
  const { model, fallbackModels, otherModels, cheaperModel, strongerModel, reviewerModel, teams, handover, env } =
    goal.spec;
  const models = { model, fallbackModels, otherModels, cheaperModel, strongerModel, reviewerModel };
  const spec = { ...goal.spec, ...fresh, ...models, teams, handover, env };

  const queue = () => {
    if (
      !answerApproval(store, approval.id, { status: decision.status, message }) ||
      !markQueuedAgain(store, goal.id, spec)
    )
      throw closed();
  };
  await queueWithKeys(paths, caller, spec, () => store.write(queue), { keep: true });
  return requireApproval(store, approval.id);
}

async function saveAllowRules(paths: Paths, { warn }: Caller, { id, rules, why }: Approval): Promise<void> {
  const approveOnce = [nextStep("To approve it once", "approve", id)];
  if (!rules.length) throw new UserError(`No allow rule could cover this, as ${why}.`, approveOnce);
  if (!rules.every(isRuleWritable)) throw new UserError(`This call cannot be written as one allow rule.`, approveOnce);
  const { allow } = (await loadUserSettings(paths)).permissions;

  const { setInYaml } = await import("../../base/yaml.ts");
  const file = paths.settings;
  const text = setInYaml(
    existsSync(file) ? readTextFile(file) : "",
    ["permissions", "allow"],
    [...new Set([...allow, ...rules].map(formatRule))],
  );
  makePrivateFolder(dirname(file));
  writeFileAtomically(file, text, 0o600);
  warn(`${rules.map(formatRule).join(", ")} is now allowed in every project; see ${file}.`);
}
