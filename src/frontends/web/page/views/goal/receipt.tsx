import { formatCount } from "../../../../../base/units.ts";
import { problemNoun } from "../../../../../checks/problem-noun.ts";
import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import { SANDBOXES, summariseReceipt } from "../../../../../state/queue/receipt.ts";
import type { CheckRecord, CheckState } from "../../../../../state/queue/result.ts";
import { Badge } from "../../components/indicators.tsx";
import { Panel, Table } from "../../components/layout.tsx";
import { Facts, Prose } from "../../components/text.tsx";

function outcome({ kind }: CheckRecord, state: CheckState | null, problems: number | null) {
  if (state === "pass") return <Badge tone="good" text="pass" />;
  if (state !== "fail") return <Badge tone="muted" text={state ? "nothing to look at" : "not run"} />;
  return <Badge tone="bad" text={problems ? formatCount(problems, problemNoun(kind)) : "fail"} />;
}

function renderCheckRow(check: CheckRecord) {
  const { name, scope, command } = check;
  return [
    scope.length ? `${name} in ${scope.join(", ")}` : name,
    outcome(check, check.before, check.problemsBefore),
    outcome(check, check.after, check.problemsAfter),
    <code key="command">{command}</code>,
  ];
}

const listed = (items: string[]) =>
  items.length > 0 &&
  items.map((item) => (
    <p key={item}>
      <Prose text={item} />
    </p>
  ));

export function ReceiptPanel({ goal: { receipt, evidence, checks: latest } }: { goal: GoalView }) {
  const checks = receipt?.checks ?? latest;
  if (!receipt && !checks.length) return null;

  const summary = receipt && summariseReceipt(receipt);
  return (
    <Panel title={receipt ? "Receipt" : "Checks"} aside={evidence && <span class="soft">{evidence}</span>}>
      {summary && (
        <Facts
          of={{
            "What changed": listed(summary.changed),
            "What shows that it works": listed([...summary.proof, ...summary.remarks]),
            "What to read first": listed(summary.toRead),
          }}
        />
      )}
      {checks.length > 0 && (
        <Table
          label="Results of checks"
          columns={["Check", "Before", "After", "Command"]}
          rows={checks.map(renderCheckRow)}
        />
      )}
      {receipt && (
        <Facts
          of={{
            Sandbox: SANDBOXES[receipt.sandbox],
            Tree: <code>{receipt.tree}</code>,
          }}
        />
      )}
    </Panel>
  );
}
