import { NotFoundError } from "../../base/errors.ts";
import { toIsoTime } from "../../base/units.ts";
import { deleteRule, listRules } from "../../state/memory/rules.ts";
import { listKnownProjects } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";
import type { Caller } from "../caller.ts";
import { findProjectRoot } from "../project/root.ts";

export type RuleView = ReturnType<typeof listRuleViews>[number];

const listRuleViews = (store: Store, project: string) =>
  listRules(store, project).map(({ within, notStrings, createdAt, ...rule }) => ({
    ...rule,
    project,
    createdAt: toIsoTime(createdAt),
  }));

export const listProjectRules = async (store: Store, caller: Caller) =>
  listRuleViews(store, await findProjectRoot(store, caller));

export const listAllRules = (store: Store) =>
  listKnownProjects(store).flatMap((project) => listRuleViews(store, project));

export async function forgetRule(store: Store, caller: Caller, id: string): Promise<RuleView> {
  const rules = await listProjectRules(store, caller);
  const rule = rules.find((each) => String(each.id) === id.trim());
  if (!rule) {
    const known = rules.length ? `Its rules are ${rules.map((each) => each.id).join(", ")}.` : "It has none.";
    throw new NotFoundError(`This project has no rule ${JSON.stringify(id)}. ${known}`);
  }
  deleteRule(store, rule.id);
  return rule;
}
