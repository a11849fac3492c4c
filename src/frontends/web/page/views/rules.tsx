import { formatCount } from "../../../../base/units.ts";
import type { RuleView } from "../../../../operations/learnings/rules.ts";
import { post } from "../api.ts";
import { DialogButton } from "../components/forms.tsx";
import { Badge } from "../components/indicators.tsx";
import { PageHeading, Panel } from "../components/layout.tsx";
import { PagedList, Tabs } from "../components/navigation.tsx";
import { Empty } from "../components/states.tsx";
import { Facts } from "../components/text.tsx";
import { baseName } from "../format.ts";

export function LearningTabs({ current }: { current: "learnings" | "rules" }) {
  return (
    <Tabs
      label="Kinds of learning"
      links={[
        ["Notes", "/learnings", current === "learnings"],
        ["Rules", "/learnings/rules", current === "rules"],
      ]}
    />
  );
}

export function RulesView() {
  const empty = <Empty title="No rules yet">A fix becomes a rule when it repeats for the same kind of finding.</Empty>;
  return (
    <>
      <PageHeading title="Rules">Rewrites that mend a kind of finding with no model call</PageHeading>
      <LearningTabs current="rules" />
      <PagedList<RuleView> path="rules" empty={empty}>
        {(rules) => rules.map((rule) => <Rule key={rule.id} rule={rule} />)}
      </PagedList>
    </>
  );
}

function Rule({ rule }: { rule: RuleView }) {
  const { id, project, code, pattern, replacement, example, state, record, sourceGoalId } = rule;
  const forget = (
    <DialogButton
      label="Forget"
      title={`Forget rule ${id}`}
      submitLabel="Forget rule"
      submit={() => post(`rules/${id}/forget`, { project })}
    >
      <p>It is no longer used. A later goal may learn it again.</p>
    </DialogButton>
  );

  return (
    <Panel title={`Rule ${id}, for ${code} in ${baseName(project)}`} aside={forget}>
      <Facts
        of={{
          State: <Badge tone={state === "active" ? "good" : "muted"} text={state} />,
          Finds: <div class="code">{pattern}</div>,
          Writes: <div class="code">{replacement}</div>,
          Example: <div class="code">{`− ${example.before.trim()}\n+ ${example.after.trim()}`}</div>,
          Mended: `${formatCount(record.findings, "finding")} in ${formatCount(record.goals, "goal")}`,
          From: sourceGoalId && <a href={`/goals/${sourceGoalId}`}>Goal {sourceGoalId}</a>,
        }}
      />
    </Panel>
  );
}
