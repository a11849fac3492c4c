import { NotFoundError } from "../../base/errors.ts";
import { toIsoTime } from "../../base/units.ts";
import { deleteRule, listRules } from "../../state/memory/rules.ts";
import type { Store } from "../../state/store/store.ts";
import { findProject } from "../../workspace/git/project.ts";
import type { Caller } from "../caller.ts";

export type RuleView = Awaited<ReturnType<typeof listProjectRules>>[number];

export async function listProjectRules(store: Store, { folder, env }: Caller) {
  const rules = listRules(store, (await findProject(folder, env)).root);
  return rules.map(({ within, notStrings, createdAt, ...rule }) => ({ ...rule, createdAt: toIsoTime(createdAt) }));
}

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
