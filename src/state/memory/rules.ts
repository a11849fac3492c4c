import { digest } from "../../base/digest.ts";
import type { Store } from "../store/store.ts";

/** A structural rewrite that mends one kind of finding. `$A` stands for one syntax node, and `$$$A` for several. */
export interface Rule {
  /** The code of the findings that it is tried on, such as `TS2345`. */
  code: string;
  language: string;
  pattern: string;
  replacement: string;
  /** For a pattern that does not parse alone: code that has it, and the kind of its node there. */
  within?: { context: string; kind: string };
  /** The variables that may not match a string. */
  notStrings?: string[];
  example: { before: string; after: string };
}

/** A place that a rule has changed, with its whole lines before and after. */
export interface RuleSite {
  file: string;
  line: number;
  before: string;
  after: string;
}

export interface RuleUse {
  rule: Rule;
  sites: RuleSite[];
}

export interface StoredRule extends Rule {
  id: number;
  /** A retired rule is not used, and is not learned again. */
  state: "active" | "retired";
  sourceGoalId: number;
  createdAt: number;
  /** The done goals in which it mended findings, and how many. */
  record: { goals: number; findings: number };
}

export const getRuleKey = ({ code, language, pattern, replacement }: Rule) =>
  digest(JSON.stringify([code, language, pattern, replacement]));

/** Oldest first. */
export function listRules(store: Store, project: string): StoredRule[] {
  const rows = store.sql<Omit<StoredRule, keyof Rule | "record"> & StoredRule["record"] & { rule: string }>(
    `SELECT id, rule, state, source_goal_id AS sourceGoalId, created_at AS createdAt,
       total(findings > 0) AS goals, total(findings) AS findings
     FROM rules LEFT JOIN rule_uses ON rule_id = id WHERE project = ? GROUP BY id ORDER BY id`,
  );
  return rows
    .all(project)
    .map(({ rule, goals, findings, ...row }) => ({ ...row, ...JSON.parse(rule), record: { goals, findings } }));
}

/** Stores a rule if it is new, and notes that this goal taught or used it. A retired rule stays retired. */
export function saveRule(
  store: Store,
  goal: { id: number; project: string },
  rule: Rule,
  use: { state: StoredRule["state"]; findings: number },
): void {
  const id = store
    .sql<number>(
      `INSERT INTO rules (project, key, rule, state, source_goal_id, created_at) VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET state = iif(state = 'retired', state, excluded.state) RETURNING id`,
    )
    .pluck()
    .get(goal.project, getRuleKey(rule), JSON.stringify(rule), use.state, goal.id, Date.now());
  store.sql("INSERT OR REPLACE INTO rule_uses VALUES (?, ?, ?)").run(goal.id, id, use.findings);
}

/** Retires the rules that a goal taught or used. */
export function retireRulesOf(store: Store, goalId: number): void {
  store
    .sql("UPDATE rules SET state = 'retired' WHERE id IN (SELECT rule_id FROM rule_uses WHERE goal_id = ?)")
    .run(goalId);
}

export function deleteRule(store: Store, id: number): void {
  store.write(() => store.sql("DELETE FROM rules WHERE id = ?").run(id));
}
