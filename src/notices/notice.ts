import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { type NextStep, nextStep } from "../base/next-step.ts";
import { printable } from "../config/printable.ts";
import type { NotifyTarget } from "../config/settings.ts";
import { isoTime } from "../config/units.ts";
import type { Goal } from "../queue/goal.ts";

/** What a target is told. These names are public. */
export interface Notice {
  /** The same for every target and every try. */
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

type Subject = Pick<Goal, "id" | "text" | "project" | "scheduleId">;

const LONGEST_TITLE = 200;
const LONGEST_MESSAGE = 1500;

const ENDS: Record<string, { kind: Notice["kind"]; words: string }> = {
  blocked: { kind: "needs_you", words: "needs you" },
  done: { kind: "ready", words: "is ready" },
  failed: { kind: "failed", words: "failed" },
};

function tidy(text: string, longest: number): string {
  const characters = [...printable(text)];
  return characters.slice(0, longest).join("") + (characters.length > longest ? "…" : "");
}

function noticeOf(given: Pick<Notice, "kind" | "title" | "message"> & Partial<Notice>): Notice {
  const unknown = { goalId: null, scheduleId: null, project: null, reason: null };
  return {
    id: randomUUID(),
    createdAt: new Date().toISOString(),
    ...unknown,
    ...given,
    title: tidy(given.title.replace(/\s+/g, " "), LONGEST_TITLE),
    message: tidy(given.message, LONGEST_MESSAGE),
  };
}

const about = ({ id, text, project, scheduleId }: Subject, words: string) => ({
  title: `Goal ${id} in ${basename(project)} ${words}: ${text}`,
  goalId: id,
  scheduleId,
  project,
});

/** Undefined for an end that is no news. Of a chain that is stuck, only the goal at its head is. */
export function noticeOfEnd(
  goal: Subject,
  {
    status,
    reason,
    message,
    nextSteps,
    time,
  }: { status: string; reason: string | null; message: string; nextSteps?: NextStep[]; time: number },
): Notice | undefined {
  const end = ENDS[status];
  if (!end || reason === "already_met" || reason === "dependency") return undefined;

  const steps = nextSteps?.length ? nextSteps : [nextStep("See", "show", goal.id)];
  const createdAt = isoTime(time);
  return noticeOf({ ...about(goal, end.words), kind: end.kind, reason, createdAt, message, nextSteps: steps });
}

export const noticeOfUnpublished = (goal: Subject, why: string) =>
  noticeOf({
    ...about(goal, "has no pull request"),
    kind: "needs_you",
    reason: "pull_request",
    message: why,
    nextSteps: [nextStep("To try again", "openPullRequest", goal.id)],
  });

export const noticeOfPause = ({ id, project, text }: Omit<Subject, "scheduleId">, why: string) =>
  noticeOf({
    kind: "needs_you",
    reason: "schedule_paused",
    title: `Schedule ${id} in ${basename(project)} has paused itself: ${text}`,
    message: `It stopped because ${why}.`,
    nextSteps: [nextStep("To go on", "resumeSchedule", id)],
    scheduleId: id,
    project,
  });

export const testNotice = () =>
  noticeOf({ kind: "test", title: "A test notice from goal", message: "Notices will arrive here." });
