import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import { post } from "../../api.ts";
import { ActionButton } from "../../components/forms.tsx";
import { Panel } from "../../components/layout.tsx";
import { Markdown } from "../../components/markdown.tsx";
import { navigate } from "../../router.ts";

/** Sends a request that queues a goal, and goes to that goal's page. */
export const queueAndOpen = (path: string, body?: object) =>
  post<GoalView>(path, body).then(({ id }) => navigate(`/goals/${id}`));

export function SummaryPanel({ goal: { summary } }: { goal: GoalView }) {
  if (!summary) return null;
  return (
    <Panel title="Summary" aside={<span class="meta">The model's words, which are no evidence</span>}>
      <Markdown text={summary} />
    </Panel>
  );
}

export function SuggestionsPanel({ goal: { id, openSuggestions } }: { goal: GoalView }) {
  if (!openSuggestions.length) return null;
  return (
    <Panel title="Other work that the model noticed">
      <ul class="suggestions">
        {openSuggestions.map(({ number, text }) => (
          <li key={text}>
            <span>{text}</span>
            <ActionButton label="Queue" act={() => queueAndOpen(`goals/${id}/suggestions/${number}`)} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}
