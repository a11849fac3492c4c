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
import { findEdits, findRuleLanguage, parseSource, withoutLayout } from "../../attempt/rules/match.ts";
import type { AttemptSpec } from "../../attempt/spec.ts";
import { inspectWork, type RejectedAttempt } from "../../attempt/validate.ts";
import { groupBy } from "../../base/group-by.ts";
import { applyEdits } from "../../base/text.ts";
import { getRuleKey, listRules, type Rule, type RuleSite, type RuleUse, saveRule } from "../../state/memory/rules.ts";
import { readEvents } from "../../state/trace/log.ts";
import { REDACTED } from "../../state/trace/redact.ts";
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
function listKnownRules({ goal, store }: GoalRun): { rules: Rule[]; stored: Rule[]; retired: Set<string> } {
  const all = goal.spec.request.memory ? listRules(store, goal.project) : [];
  const events = readEvents(store, goal.id);
  const retired = new Set(
    [
      ...all.filter(({ state }) => state === "retired"),
      ...events.flatMap((event) => (event.type === "rule.retired" ? event.rule : [])),
    ].map(getRuleKey),
  );
  const stored = all.map(({ id, state, sourceGoalId, createdAt, record, ...rule }) => rule);
  const own = events.flatMap((event) => ("rule" in event ? event.rule : []));
  const byKey = new Map([...stored, ...own].map((rule) => [getRuleKey(rule), rule]));
  return {
    rules: [...byKey].flatMap(([key, rule]) => (retired.has(key) || isMasked(rule) ? [] : rule)),
    stored,
    retired,
  };
}

/** The log masks secrets, and a rule must not write the mask into code. */
const isMasked = ({ pattern, replacement }: Rule) => (pattern + replacement).includes(REDACTED);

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

  const found = isByModel && work.tree !== spec.from ? await findRules(run, work.tree, listKnownRules(run).rules) : [];
  for (const rule of found) ports.record({ type: "rule.found", rule });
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

/** The new rules in the edits that lead to this tree. */
async function findRules(run: GoalRun, tree: string, known: Rule[]): Promise<Rule[]> {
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

  const { retired } = listKnownRules(run);
  const rules: Rule[] = [];
  for (const rule of inferRules(files, known))
    if (!retired.has(getRuleKey(rule)) && !(await isEscapeHatch(rule, files))) rules.push(rule);
  return rules;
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
  const rewritten = new Set(applied.flatMap(({ sites }) => sites.map(({ file, before }) => `${file}\0${before}`)));
  // A line that another rule has changed since still counts.
  const isInTree = ({ file, after }: RuleSite) =>
    texts.get(file)?.includes(withoutLayout(after)) || rewritten.has(`${file}\0${after}`);

  return [...groupBy(applied, ({ rule }) => getRuleKey(rule)).values()].flatMap(([first, ...more]) => {
    // An attempt that resumes applies its rules again, so each line counts only in its latest event.
    const byLine = new Map(
      [first, ...more].flatMap((use) => [...groupBy(use?.sites ?? [], ({ file, line }) => `${file}:${line}`)]),
    );
    const sites = [...byLine.values()].flat().filter(isInTree);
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
  if (spec.subtask || rejected.limit || !["reviewer", "custom", "guard", "regressions"].includes(by)) return;
  // A rule's own edits have passed the guard and the checks. Only with no model at work can those two be its fault.
  if (spec.executor !== "fixers" && (by === "guard" || by === "regressions")) return;
  const used = (await listRuleUses(run, work.tree)).map(({ rule }) => rule);
  writer.write(() => {
    for (const rule of used) {
      run.ports.record({ type: "rule.retired", rule });
      if (goal.spec.request.memory) saveRule(store, goal, rule, { state: "retired", findings: 0 });
    }
  });
}

/** Stores the rules that made a done goal's change, and those that its other edits teach. */
export async function keepRules(run: GoalRun, tree: string): Promise<void> {
  const { goal, store, writer } = run;
  const uses = await listRuleUses(run, tree);
  // What an earlier attempt taught may have been rejected since, so only the accepted change counts.
  const hasFound = readEvents(store, goal.id).some(({ type }) => type === "rule.found");
  const found = hasFound
    ? await findRules(run, tree, [...listKnownRules(run).stored, ...uses.map(({ rule }) => rule)])
    : [];

  const all = writer
    .redact([...found.map((rule) => ({ rule, sites: [] })), ...uses])
    .filter(({ rule }) => !isMasked(rule));
  writer.write(() => {
    for (const { rule, sites } of all) saveRule(store, goal, rule, { state: "active", findings: sites.length });
  });
}
