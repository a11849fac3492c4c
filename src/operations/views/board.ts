import { existsSync } from "node:fs";
import { join } from "node:path";
import { listKnownProjects, listOpenGoals } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";
import { readLatestEvents } from "../../state/trace/log.ts";
import { narrateEvent } from "../../state/trace/narrate.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { awaitsReview } from "../results/review-state.ts";
import type { GoalView } from "./goal-view.ts";
import { MAX_LISTED_GOALS, readOverview } from "./status.ts";

export type Board = Awaited<ReturnType<typeof readBoard>>;
export type GoalCard = ReturnType<typeof toGoalCard>;

const MAX_CARD_TEXT_LENGTH = 300;
/** More than a card shows, so that a link or an emphasis is not cut where the user would see it. */
const MAX_MARKDOWN_LENGTH = 1000;

/** The overview for the dashboard. It is read often, so goals are cut down to cards and git is not consulted. */
export async function readBoard(app: App, caller: Caller) {
  const { needsYou, running, waiting, ready, answered, failed, ...rest } = await readOverview(app, caller, {
    checkGit: false,
  });
  const projects = listKnownProjects(app.store);
  const cards = (goals: GoalView[]) => goals.map((goal) => toGoalCard(app.store, goal));

  return {
    ...rest,
    needsYou: cards(needsYou),
    running: cards(running),
    waiting: cards(waiting),
    ready: cards(ready),
    answered: cards(answered),
    failed: cards(failed),
    folder: caller.folder,
    projects,
    /** The project that a new goal is most likely for: the one where the dashboard was started, or else the latest. */
    defaultProject:
      projects.includes(caller.folder) || existsSync(join(caller.folder, ".git"))
        ? caller.folder
        : (projects[0] ?? caller.folder),
  };
}

function toGoalCard(store: Store, goal: GoalView) {
  const { id, project, status, reason, evidence, review, priority, scheduleId, usage, createdAt, finishedAt } = goal;
  const [latest] = status === "running" && !goal.interrupted ? readLatestEvents(store, id, 1) : [];

  return {
    id,
    project,
    status,
    interrupted: goal.interrupted,
    reason,
    evidence,
    review,
    priority,
    scheduleId,
    usage,
    createdAt,
    finishedAt,
    text: goal.text.slice(0, MAX_CARD_TEXT_LENGTH),
    title: goal.title,
    pullRequest: goal.pullRequest,
    summary: (goal.answer ?? goal.summary)?.slice(0, MAX_MARKDOWN_LENGTH) ?? null,
    message: (latest ? narrateEvent(latest) : goal.message).slice(0, MAX_CARD_TEXT_LENGTH),
  };
}

/**
 * Records the results that were merged or deleted with git. They are checked one at a time, as nobody waits for this.
 */
export async function detectGitReviews(app: App, caller: Caller): Promise<void> {
  for (const goal of listOpenGoals(app.store, "done", MAX_LISTED_GOALS).goals) {
    if (!caller.signal.aborted) await awaitsReview(app, caller, goal);
  }
}
