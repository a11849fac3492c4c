import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { type Approval, answerApproval, findApproval } from "../approvals/approvals.ts";
import { writeFileAtomically } from "../config/atomic-file.ts";
import { makePrivateFolder } from "../config/paths.ts";
import { canBeWritten, formatRule } from "../config/rule.ts";
import { userSettings } from "../config/settings.ts";
import { readTextFile } from "../config/text-file.ts";
import { NotFound, UserError, WrongState } from "../config/user-error.ts";
import { awaitsApproval } from "../queue/goal.ts";
import { queueAgain } from "../queue/steer.ts";
import { type Caller, parseId, requireGoal } from "./caller.ts";
import { circumstancesOf, queueWithKeys } from "./circumstances.ts";
import { goalText, withoutKeys } from "./submit.ts";

export type Answer = { status: "approved"; always?: boolean } | { status: "denied"; message?: string };

/** Answers a goal's question and queues it again, to go on from the very call that it asked about. */
export async function answer(caller: Caller, id: string | number, given: Answer): Promise<Approval> {
  const { store } = caller;
  const approval = findApproval(store, parseId(id));
  if (!approval) throw new NotFound(`There is no approval ${id}. See what needs you with: goal status`);

  const goal = requireGoal(caller, approval.goalId);
  const closed = () => new WrongState(`Approval ${approval.id} is no longer open. See: goal show ${goal.id}`);
  if (approval.status === "expired")
    throw new WrongState(`Approval ${approval.id} has expired. To be asked again: goal retry ${goal.id}`);
  if (approval.status !== "pending" || !awaitsApproval(goal)) throw closed();

  const message =
    given.status === "denied" && given.message?.trim()
      ? withoutKeys(caller, goal.spec, goalText(given.message))
      : undefined;
  if (given.status === "approved" && given.always) await allowAlways(caller, approval);

  // The model stays the one that the conversation is with, also when this shell knows of none.
  const fresh = await circumstancesOf(caller, goal.project, goal.spec.request);
  const { model, fallbackModels, otherModels, strongerModel, reviewerModel, teams, handover, env } = goal.spec;
  const models = { model, fallbackModels, otherModels, strongerModel, reviewerModel };
  const spec = { ...goal.spec, ...fresh, ...models, teams, handover, env };

  const queue = () => {
    if (!answerApproval(store, approval.id, { status: given.status, message }) || !queueAgain(store, goal.id, spec))
      throw closed();
  };
  await queueWithKeys(caller, spec, () => store.write(queue), { keep: true });
  return findApproval(store, approval.id) ?? approval;
}

async function allowAlways({ paths, warn }: Caller, { id, rules, why }: Approval): Promise<void> {
  if (!rules.length)
    throw new UserError(`No allow rule could cover this, as ${why}. To approve it once: goal approve ${id}`);
  if (!rules.every(canBeWritten))
    throw new UserError(`This call cannot be written as one allow rule. To approve it once: goal approve ${id}`);
  const { allow } = (await userSettings(paths)).permissions;

  const { setInYaml } = await import("../config/yaml.ts");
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
