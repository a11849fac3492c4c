// A fix that repeats becomes a rule, which mends the other findings of its kind without a model. A goal's own rules are
// in its log. They are stored for the project once it is done.
import { type ExecutorResult, isModelExecutor } from "../../attempt/executors/executor.ts";
import {
  addsEscapeHatch,
  applyRules,
  listLocatedFindings,
  type RuleContext,
  readEditableFiles,
} from "../../attempt/rules/apply.ts";
import { inferRules } from "../../attempt/rules/infer.ts";
import { applyEdits, findEdits, findRuleLanguage, parseSource, withoutLayout } from "../../attempt/rules/match.ts";
import type { AttemptSpec } from "../../attempt/spec.ts";
import { inspectWork, type RejectedAttempt } from "../../attempt/validate.ts";
import { groupBy } from "../../base/group-by.ts";
import { getRuleKey, listRules, type Rule, type RuleSite, type RuleUse, saveRule } from "../../state/memory/rules.ts";
import { readEvents } from "../../state/trace/log.ts";
import type { GoalRun } from "../setup/goal-run.ts";

/** More edits would only repeat what these teach. */
const MAX_FILES_READ = 100;
const MAX_PASSES = 2;

const toContext = ({ context, ports, scope }: GoalRun): RuleContext => ({
  spec: { checks: context.checks, subtask: scope.subtask },
  ports,
  config: context.workspaceConfig,
  permissions: ports.gate.permissions,
});

/** The project's rules and then the goal's own, without those that are retired. */
function listKnownRules({ goal, store }: GoalRun): { rules: Rule[]; retired: Set<string> } {
  const stored = goal.spec.request.memory ? listRules(store, goal.project) : [];
  const retired = new Set(stored.filter(({ state }) => state === "retired").map(getRuleKey));
  const own = readEvents(store, goal.id).flatMap((event) => ("rule" in event ? event.rule : []));
  const all = [...stored.map(({ id, state, sourceGoalId, createdAt, record, ...rule }) => rule), ...own];
  return {
    rules: [...new Map(all.map((rule) => [getRuleKey(rule), rule]))].flatMap(([key, rule]) =>
      retired.has(key) ? [] : rule,
    ),
    retired,
  };
}

/** A rule's work is a model's work, so it needs a reviewer. */
const canReview = ({ goal: { spec } }: GoalRun) => Boolean(spec.request.skipReview || spec.reviewerModel || spec.model);

export async function hasUsableRules(run: GoalRun): Promise<boolean> {
  const codes = new Set(canReview(run) ? listKnownRules(run).rules.map(({ code }) => code) : []);
  return (
    codes.size > 0 && (await listLocatedFindings(toContext(run), run.context.start)).some(({ code }) => codes.has(code))
  );
}

/** Learns rules from an executor's work, and applies every known rule to the findings that are left. */
export async function extendWithRules(run: GoalRun, spec: AttemptSpec, work: ExecutorResult): Promise<ExecutorResult> {
  const { ports } = run;
  const isByModel = isModelExecutor(spec, ports);
  if ((!isByModel && spec.executor !== "fixers") || spec.hasEditHooks || spec.metric || work.ending === "refused")
    return work;
  if (!canReview(run) || !(await listLocatedFindings(toContext(run), spec.from)).length) return work;

  // Only edits that the guard accepts may teach, or be run by a check.
  const objection = await inspectWork(spec, work, ports);
  if (objection && objection.by !== "change") return work;

  if (isByModel && work.tree !== spec.from) await learnRules(run, work.tree);
  const tree = await applyKnownRules(run, work.tree);
  return tree === work.tree ? work : { ...work, tree };
}

export async function applyKnownRules(run: GoalRun, from: string): Promise<string> {
  const { rules } = listKnownRules(run);
  let tree = from;

  // Where one finding is inside another's code, the inner one has to wait for a further pass.
  for (let pass = 0; rules.length && pass < MAX_PASSES; pass++) {
    const result = await applyRules(toContext(run), rules, tree);
    if (!result.uses.length) break;
    tree = result.tree;

    const modelWork = run.writer.checkpoints("model-work");
    if (!modelWork.steps.length) modelWork.add(true);
    for (const use of result.uses) run.ports.record({ type: "rule.applied", ...use });
  }
  return tree;
}

async function learnRules(run: GoalRun, tree: string): Promise<void> {
  const context = toContext(run);
  // What the fixers did needs no rule.
  const base =
    run.scope.subtask?.base ??
    run.ports.checkpoints("progress").steps.find(({ next }) => next === 1)?.from ??
    run.context.start;
  const [before, after] = [await listLocatedFindings(context, base), await listLocatedFindings(context, tree)].map(
    (findings) => groupBy(findings, ({ file }) => file),
  );
  const changes = await context.config.repository.changes(base, tree);
  const paths = new Set(
    changes
      .map(({ path }) => path)
      .filter((path) => before?.has(path))
      .slice(0, MAX_FILES_READ),
  );

  const texts = new Map((await readEditableFiles(context, tree, paths)).map(({ entry, text }) => [entry.path, text]));
  const files = (await readEditableFiles(context, base, paths)).flatMap(({ entry: { path }, text }) => {
    const findings = { before: before?.get(path) ?? [], after: after?.get(path) ?? [] };
    return texts.has(path) ? { path, before: text, after: texts.get(path) ?? "", findings } : [];
  });

  const { rules, retired } = listKnownRules(run);
  for (const rule of inferRules(files, rules)) {
    if (!retired.has(getRuleKey(rule)) && !(await isEscapeHatch(rule, files)))
      run.ports.record({ type: "rule.found", rule });
  }
}

/** Tries the rule on its first match in the files that taught it. */
async function isEscapeHatch(rule: Rule, files: { path: string; before: string }[]): Promise<boolean> {
  for (const { path, before } of files.filter((file) => findRuleLanguage(file.path) === rule.language)) {
    const [edit] = findEdits(rule, parseSource(rule.language, before), before);
    if (edit) return addsEscapeHatch(path, before, applyEdits(before, [edit]));
  }
  return true;
}

/** What rules did in this goal, as far as it is still in the tree. */
export async function listRuleUses(run: GoalRun, tree: string): Promise<RuleUse[]> {
  const applied = readEvents(run.store, run.goal.id).flatMap((event) => (event.type === "rule.applied" ? event : []));
  if (!applied.length) return [];

  const paths = new Set(applied.flatMap(({ sites }) => sites.map(({ file }) => file)));
  const context = toContext(run);
  const files = await readEditableFiles(
    { ...context, permissions: { ...context.permissions, mode: "default" } },
    tree,
    paths,
  );
  const texts = new Map(files.map(({ entry, text }) => [entry.path, withoutLayout(text)]));
  return [...groupBy(applied, ({ rule }) => getRuleKey(rule)).values()].flatMap(([first, ...more]) => {
    // An attempt that resumes applies its rules again, so each line counts only in its latest event.
    const byLine = new Map(
      [first, ...more].flatMap((use) => [...groupBy(use?.sites ?? [], ({ file, line }) => `${file}:${line}`)]),
    );
    // A later edit may have changed the line again, so a site counts unless its old text is back.
    const isUndone = ({ file, before, after }: RuleSite) =>
      !texts.has(file) ||
      (!texts.get(file)?.includes(withoutLayout(after)) && texts.get(file)?.includes(withoutLayout(before)));
    const sites = [...byLine.values()].flat().filter((site) => !isUndone(site));
    return first && sites.length ? { rule: first.rule, sites } : [];
  });
}

/** A rule is retired if work that it took part in is rejected for anything but being unfinished. */
export async function retireRejectedRules(
  run: GoalRun,
  spec: AttemptSpec,
  { by, rejected, work }: RejectedAttempt,
): Promise<void> {
  const { goal, store, writer } = run;
  if (
    spec.subtask ||
    rejected.limit ||
    !goal.spec.request.memory ||
    !["reviewer", "custom", "guard", "regressions"].includes(by)
  )
    return;
  // A rule's own edits have passed the guard and the checks. Only with no model at work can those two be its fault.
  if (spec.executor !== "fixers" && (by === "guard" || by === "regressions")) return;
  for (const { rule } of await listRuleUses(run, work.tree))
    writer.write(() => saveRule(store, goal, rule, { state: "retired", findings: 0 }));
}

/** Stores the rules that a done goal found or used. */
export function keepRules({ goal, store, writer }: GoalRun, uses: RuleUse[]): void {
  const found = readEvents(store, goal.id).flatMap((event) =>
    event.type === "rule.found" ? { rule: event.rule, sites: [] } : [],
  );
  writer.write(() => {
    for (const { rule, sites } of [...found, ...uses])
      saveRule(store, goal, rule, { state: "active", findings: sites.length });
  });
}
