import type { SubtaskState } from "../../../state/queue/result.ts";

const MARKS = { queued: "·", running: "▶", blocked: "?", done: "✓", failed: "✗", cancelled: "·" };

/** The graph as lines, each subtask indented one step beyond the deepest that it depends on. */
export function drawPlan(subtasks: SubtaskState[]): string[] {
  const lines: string[] = [];
  const depths = new Map<string, number>();

  for (const _ of subtasks) {
    const next = subtasks.find(({ id, dependsOn }) => !depths.has(id) && dependsOn.every((other) => depths.has(other)));
    if (!next) break;

    const { id, title, team, dependsOn, status } = next;
    const depth = Math.max(0, ...dependsOn.map((other) => (depths.get(other) ?? 0) + 1));
    const arrow = depth ? `${"  ".repeat(depth - 1)}└ ` : "";
    depths.set(id, depth);
    lines.push(
      `${arrow}${MARKS[status]} ${id} ${title} (${team}, ${status}${depth ? `, after ${dependsOn.join(", ")}` : ""})`,
    );
  }
  return lines;
}
