import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import type { NotifyTarget } from "../../base/config/settings.ts";
import { type NextStep, nextStep } from "../../base/next-step.ts";
import { toPrintable } from "../../base/printable.ts";
import { toIsoTime } from "../../base/units.ts";
import { type Goal, getTitle } from "../queue/goal.ts";
import type { Event } from "../trace/event.ts";

/** The payload that a webhook or command receives. The field names are public. */
export interface Notice {
  /** Stays the same across targets and retries, so that a receiver can drop duplicates. */
  id: string;
  kind: NonNullable<NotifyTarget["kinds"]>[number] | "test";
  createdAt: string;
  title: string;
  message: string;
  /** Their commands are added to `message` when the notice is sent. */
  nextSteps?: NextStep[];
  goalId: number | null;
  scheduleId: number | null;
  project: string | null;
  reason: string | null;
}

type GoalEnd = Omit<Extract<Event, { type: "goal.ended" }>, "type"> & { time: number };
type Subject = Pick<Goal, "id" | "text" | "project" | "scheduleId">;

const MAX_TITLE_LENGTH = 200;
const MAX_MESSAGE_LENGTH = 1500;

const ENDS: Record<string, { kind: Notice["kind"]; words: string }> = {
  blocked: { kind: "needs_you", words: "needs you" },
  done: { kind: "ready", words: "is ready" },
  failed: { kind: "failed", words: "failed" },
};

function truncate(text: string, maxLength: number): string {
  const characters = [...toPrintable(text)];
  return characters.slice(0, maxLength).join("") + (characters.length > maxLength ? "…" : "");
}

function createNotice(given: Pick<Notice, "kind" | "title" | "message"> & Partial<Notice>): Notice {
  const unknown = { goalId: null, scheduleId: null, project: null, reason: null };
  return {
    id: randomUUID(),
    createdAt: new Date().toISOString(),
    ...unknown,
    ...given,
    title: truncate(given.title.replace(/\s+/g, " "), MAX_TITLE_LENGTH),
    message: truncate(given.message, MAX_MESSAGE_LENGTH),
  };
}

const describeSubject = ({ id, text, project, scheduleId }: Subject, words: string) => ({
  title: `Goal ${id} in ${basename(project)} ${words}: ${text}`,
  goalId: id,
  scheduleId,
  project,
});

/**
 * Returns undefined when the user need not be told: the goal was cancelled, was already met, or is blocked only by an
 * earlier goal in its chain.
 */
export function createEndNotice(
  goal: Subject & Pick<Goal, "spec" | "result">,
  { status, reason, message, nextSteps, time }: GoalEnd,
): Notice | undefined {
  const end = ENDS[status];
  if (!end || reason === "already_met" || reason === "dependency") return undefined;

  const steps = nextSteps?.length ? nextSteps : [nextStep("See", "show", goal.id)];
  const createdAt = toIsoTime(time);
  const words = status === "blocked" ? undefined : (goal.result?.answer ?? goal.result?.summary);
  return createNotice({
    ...describeSubject({ ...goal, text: (status === "done" && getTitle(goal)) || goal.text }, end.words),
    kind: end.kind,
    reason,
    createdAt,
    message: [truncate(message, MAX_MESSAGE_LENGTH / (words ? 2 : 1)), words && `In the model's words:\n${words}`]
      .filter(Boolean)
      .join("\n\n"),
    nextSteps: steps,
  });
}

export const createPullRequestNotice = (goal: Subject, message: string, nextSteps: NextStep[]) =>
  createNotice({
    ...describeSubject(goal, "needs you for its pull request"),
    kind: "needs_you",
    reason: "pull_request",
    message,
    nextSteps,
  });

export const createSchedulePausedNotice = ({ id, project, text }: Omit<Subject, "scheduleId">, why: string) =>
  createNotice({
    kind: "needs_you",
    reason: "schedule_paused",
    title: `Schedule ${id} in ${basename(project)} has paused itself: ${text}`,
    message: `It stopped because ${why}.`,
    nextSteps: [nextStep("To go on", "resumeSchedule", id)],
    scheduleId: id,
    project,
  });

export const createTestNotice = () =>
  createNotice({ kind: "test", title: "A test notice from goal", message: "Notices will arrive here." });
