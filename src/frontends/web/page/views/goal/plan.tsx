import type { SubtaskState } from "../../../../../state/queue/result.ts";
import { TONES } from "../../components/indicators.tsx";
import { HorizontalScroll, Panel } from "../../components/layout.tsx";

const WIDTH = 208;
const HEIGHT = 80;
const GAP_ACROSS = 48;
const GAP_DOWN = 14;

/** A plan that is under review has no statuses yet, and may leave the teams open. */
type Subtask = Omit<SubtaskState, "team" | "status"> & Partial<SubtaskState>;
type Node = Subtask & { x: number; y: number };

/** Each subtask stands one column to the right of the last one that it waits for. */
function arrangeInColumns(subtasks: Subtask[]): Subtask[][] {
  const columns: Subtask[][] = [];
  for (let left = subtasks; left.length; ) {
    const waiting = left.filter(({ dependsOn }) => left.some(({ id }) => dependsOn.includes(id)));
    if (waiting.length === left.length) return [...columns, left];
    columns.push(left.filter((each) => !waiting.includes(each)));
    left = waiting;
  }
  return columns;
}

function curve(from: Node, to: Node): string {
  const [x, y, endX, endY] = [from.x + WIDTH, from.y + HEIGHT / 2, to.x, to.y + HEIGHT / 2];
  const bend = endX - GAP_ACROSS / 2;
  return `M${x} ${y} H${endX - GAP_ACROSS} C${bend} ${y} ${bend} ${endY} ${endX - 6} ${endY} h5 m-5 -4 l5 4 l-5 4`;
}

export function PlanPanel({ subtasks }: { subtasks: SubtaskState[] }) {
  if (!subtasks.length) return null;
  const done = subtasks.filter(({ status }) => status === "done").length;
  return (
    <Panel title="Plan" aside={<span class="soft">{`${done} of ${subtasks.length} done`}</span>}>
      <Graph subtasks={subtasks} />
    </Panel>
  );
}

export function Graph({ subtasks }: { subtasks: Subtask[] }) {
  const columns = arrangeInColumns(subtasks);
  const tallest = Math.max(...columns.map(({ length }) => length));
  const nodes = columns.flatMap((column, across) =>
    column.map((subtask, down) => ({
      ...subtask,
      x: across * (WIDTH + GAP_ACROSS),
      y: (down + (tallest - column.length) / 2) * (HEIGHT + GAP_DOWN),
    })),
  );
  const edges = nodes.flatMap((to) =>
    nodes.filter(({ id }) => to.dependsOn.includes(id)).map((from) => curve(from, to)),
  );
  const size = {
    width: columns.length * (WIDTH + GAP_ACROSS) - GAP_ACROSS,
    height: tallest * (HEIGHT + GAP_DOWN) - GAP_DOWN,
  };

  return (
    <HorizontalScroll label="The plan's subtasks">
      <div class="graph">
        <svg {...size} aria-hidden="true">
          <path d={edges.join(" ")} />
        </svg>
        <ol>
          {nodes.map(({ id, title, team, status, dependsOn, x, y }) => (
            <li
              key={id}
              title={title}
              class={status}
              style={{ left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` }}
            >
              <b>{title}</b>
              <p>
                {status && <i class={`dot ${TONES[status]}`} />}
                {[status, id, team].filter(Boolean).join(" · ")}
                {dependsOn.length > 0 && <span class="unseen">, after {dependsOn.join(" and ")}</span>}
              </p>
            </li>
          ))}
        </ol>
      </div>
    </HorizontalScroll>
  );
}
