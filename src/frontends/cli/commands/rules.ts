import { formatCount } from "../../../base/units.ts";
import { forgetRule, listProjectRules, type RuleView } from "../../../operations/learnings/rules.ts";
import { describeRule } from "../../../state/trace/narrate.ts";
import type { CommandContext } from "../context.ts";
import { sanitise } from "../terminal.ts";

const NO_RULES = "No rules yet. One is learned when a goal mends several errors of one kind in the same way.";

export async function list({ app, caller, print }: CommandContext): Promise<void> {
  const rules = await listProjectRules(app.store, caller);
  await print(rules, () => sanitise(rules.map(renderRule).join("\n\n")) || NO_RULES);
}

export async function forget({ app, caller, print }: CommandContext, id: string): Promise<void> {
  const rule = await forgetRule(app.store, caller, id);
  await print(rule, () => sanitise(`Forgot rule ${rule.id}: ${describeRule(rule)}`));
}

function renderRule(rule: RuleView): string {
  const { id, state, code, example, record, sourceGoalId } = rule;
  return [
    `Rule ${id}, ${state}, for ${code}: ${describeRule(rule)}`,
    `  For example: ${describeRule({ pattern: example.before, replacement: example.after })}`,
    `  Learned in goal ${sourceGoalId}. It has mended ${formatCount(record.findings, "finding")} in ${formatCount(record.goals, "goal")}.`,
  ].join("\n");
}
