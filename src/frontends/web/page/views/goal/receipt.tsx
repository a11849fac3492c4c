import { formatCount } from "../../../../../base/units.ts";
import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import type { CheckRecord, CheckState } from "../../../../../state/queue/result.ts";
import { Badge } from "../../components/indicators.tsx";
import { Panel, Table } from "../../components/layout.tsx";
import { Facts, Prose } from "../../components/text.tsx";

const EVIDENCE = {
  proven: "Proven: a check that failed at the start passes now.",
  checked: "Checked: nothing got worse, but no check shows the goal itself.",
  unchecked: "Unchecked: there was no check to run.",
};

const SANDBOXES = {
  bubblewrap: "bubblewrap",
  runtime: "Anthropic's sandbox runtime",
  wrapper: "Your own wrapper",
  none: "None, so commands could reach your files and the network",
};

function outcome({ kind }: CheckRecord, state: CheckState | null, problems: number | null) {
  if (state === "pass") return <Badge tone="good" text="pass" />;
  if (state !== "fail") return <Badge tone="muted" text={state ? "nothing to look at" : "not run"} />;
  return <Badge tone="bad" text={problems ? formatCount(problems, kind === "test" ? "failure" : "error") : "fail"} />;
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

  return (
    <Panel title={receipt ? "Receipt" : "Checks"} aside={evidence && <span class="soft">{EVIDENCE[evidence]}</span>}>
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
            Proof: listed(receipt.proof),
            "Look at": listed(receipt.concerns),
            "Already failing": listed(receipt.alreadyFailing),
            Rejected: listed(receipt.rejected.map(({ attempt, why }) => `Attempt ${attempt}: ${why.split("\n")[0]}`)),
            Notes: listed(receipt.notes),
            "Not checked": listed(receipt.notChecked),
            Sandbox: SANDBOXES[receipt.sandbox],
            Tree: <code>{receipt.tree}</code>,
          }}
        />
      )}
    </Panel>
  );
}
