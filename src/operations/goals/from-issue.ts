import type { Goal } from "../../state/queue/goal.ts";
import { currentBranch, findProject } from "../../workspace/git/project.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { openProjectOnGitHub, readIssue } from "../github/issues.ts";
import type { GoalOrigin } from "./submit.ts";

/** Reads the text and the origin of a goal from an issue. What the user adds becomes a note, as only that can permit things. */
export async function readIssueGoal(
  app: App,
  caller: Caller,
  reference: string,
  addition: string,
): Promise<Pick<Goal, "text"> & { origin: GoalOrigin }> {
  const project = await findProject(caller.folder, caller.env);
  const { text, issue } = await readIssue(caller, reference, async () =>
    openProjectOnGitHub(app, caller, project, (await currentBranch(project, caller.env)) ?? null),
  );
  return { text, origin: { issue, notes: addition.trim() ? [addition] : [] } };
}
