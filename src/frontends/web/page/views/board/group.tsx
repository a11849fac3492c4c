import type { GoalCard } from "../../../../../operations/views/board.ts";
import { TONES } from "../../components/indicators.tsx";
import { formatNumber } from "../../format.ts";
import { useViewState } from "../../tab-state.ts";
import { GoalRow } from "./goal-row.tsx";

const FIRST_SHOWN = 6;

interface Props {
  title: string;
  status: GoalCard["status"];
  empty: string;
  goals: GoalCard[];
  total: number;
}

export function Group({ title, status, empty, goals, total }: Props) {
  const [isWhole, setWhole] = useViewState(`whole ${title}`, false);
  const shown = isWhole ? goals : goals.slice(0, FIRST_SHOWN);

  return (
    <section class="group" aria-label={title}>
      <h2>
        <i class={`dot ${total ? TONES[status] : "muted"}`} />
        {title} <span class="count">{formatNumber(total)}</span>
      </h2>
      {total ? (
        <ul class="card rows">
          {shown.map((goal) => (
            <GoalRow key={goal.id} goal={goal} isGrouped />
          ))}
        </ul>
      ) : (
        <p class="nothing">{empty}</p>
      )}
      {shown.length < goals.length && (
        <button type="button" class="quiet" onClick={() => setWhole(true)}>
          Show {goals.length - shown.length} more
        </button>
      )}
      {isWhole && shown.length < total && <a href={`/goals?status=${status}`}>See every {status} goal</a>}
    </section>
  );
}
