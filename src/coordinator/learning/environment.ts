import { digest } from "../../base/digest.ts";
import { isDependencyFile, isSettingsFile } from "../../checks/file-kinds.ts";
import { NO_PROGRAM, NOT_DOWNLOADED } from "../../checks/setup-signs.ts";
import type { LoggedEvent } from "../../state/trace/event.ts";
import { fingerprintEnvironment } from "../ports/check.ts";
import type { GoalRun } from "../setup/goal-run.ts";

/** Changes when the settings, a manifest, a tool's configuration or the installed tools do. */
export async function digestEnvironment({ goal, context: { workspaceConfig, start } }: GoalRun): Promise<string> {
  const { checks, setup, copyFiles, permissions, mcpServers } = goal.spec.settings;
  const files = (await workspaceConfig.repository.entries(start)).filter(
    ({ path }) => isDependencyFile(path) || isSettingsFile(path),
  );
  return digest(
    JSON.stringify([checks, setup, copyFiles, permissions, mcpServers, files, fingerprintEnvironment(workspaceConfig)]),
  );
}

/** Whether a goal met a missing tool or gave up. Its learnings are then taken to be about the environment, unless the model says. */
export const metEnvironmentProblem = (events: LoggedEvent[]) =>
  events.some((event) =>
    event.type === "tool.finished"
      ? [...NO_PROGRAM, NOT_DOWNLOADED].some((sign) => sign.test(event.output))
      : event.type === "attempt.finished" && (event.by === "setup" || event.report.includes("CANNOT")),
  );
