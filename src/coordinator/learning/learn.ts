import { reflect } from "../../agent/reflect.ts";
import { describeFinding } from "../../checks/check.ts";
import { messageOf } from "../../config/user-error.ts";
import { learn } from "../../memory/learn.ts";
import { type Draft, type Learning, LONGEST_LEARNING } from "../../memory/learning.ts";
import { isWorthKeeping } from "../../memory/screen.ts";
import { ModelError } from "../../providers/model.ts";
import { type Ending, Halt, isRealFailure } from "../../queue/ending.ts";
import type { Goal } from "../../queue/goal.ts";
import type { Store } from "../../store/store.ts";
import { appendEvent, readEvents } from "../../trace/log.ts";
import { readableDiff } from "../../validators/reviewer.ts";
import type { Accepted } from "../attempt.ts";
import type { Run } from "../prepare.ts";
import { findingsIn } from "../reuse/situation.ts";
import { accountOf, rejectionsIn } from "./account.ts";
import { honestlyRemembered, triggersIn } from "./recall.ts";

const MOST_REMEMBERED = 3;
const LONGEST_TRIGGER = 100;

const mayLearn = ({ spec }: Goal) => spec.request.memory && (spec.trial?.learns ?? true);

/** Keeps what workers asked to have remembered, and reflects if it took a retry or the user's word. */
export async function learnFromSuccess(run: Run, { work }: Accepted): Promise<void> {
  const { goal, store, ports, site, start } = run;
  if (!mayLearn(goal)) return;

  const drafts = honestlyRemembered(run)
    .filter(isWorthKeeping)
    .slice(-MOST_REMEMBERED)
    .map((text) => ({ text }));
  if (drafts.length) {
    const { signs } = await triggersIn(run, start);
    run.records.write(() =>
      keepLearnings(store, { ...goal, result: run.records.result() }, "worker", drafts, ports.redact(signs)),
    );
  }

  if (!rejectionsIn(readEvents(store, goal.id)).length && !ports.notes().length) return;
  const diff = (await readableDiff(site, start, work.tree)).text;
  await reflectOn(run, { outcome: `It was accepted. The worker said: ${work.report}`, diff });
}

export async function learnFromFailure(run: Run, ending: Ending): Promise<void> {
  if (!mayLearn(run.goal) || !isRealFailure(ending)) return;

  // With no honest result to compare with, nothing that a cheating worker says can be believed.
  const rejections = rejectionsIn(readEvents(run.store, run.goal.id));
  if (!rejections.length || rejections.some(({ by }) => by === "guard")) return;
  await reflectOn(run, { outcome: `It failed, so nothing that was tried is known to work. ${ending.message}` });
}

/** A goal's result never depends on its reflection, so a cap or a fault only costs the learnings. */
async function reflectOn(run: Run, end: { outcome: string; diff?: string }): Promise<void> {
  const { goal, store, ports, records, start } = run;
  const reflected = ports.checkpoints<true>(`reflected-${goal.spec.round}`);
  if (reflected.steps.length || !goal.spec.model || goal.spec.request.run) return;

  const findings = (await findingsIn(run, start)).flatMap(({ problems }) => problems.slice(0, 4).map(describeFinding));
  const { signs } = await triggersIn(run, start);
  const account = ports.redact(accountOf(store, goal, { ...end, findings }));
  try {
    await reflect(account, { ask: ports.ask, signal: ports.deadline }, (drafts) => {
      keepLearnings(
        store,
        { ...goal, result: records.result() },
        "reflector",
        ports.redact(drafts),
        ports.redact(signs),
      );
      reflected.add(true);
    });
  } catch (error) {
    if (!(error instanceof Halt || error instanceof ModelError)) throw error;
    const why =
      error instanceof Halt
        ? `no ${error.ending.reason === "rate_limit" ? "answer came" : "budget was left"}`
        : messageOf(error);
    ports.record({ type: "warning", message: `The reflector did not run: ${why}` });
  }
}

/** Stores what a goal taught. What the goal was about brings it to mind again, whatever triggers it was given. */
export function keepLearnings(store: Store, goal: Goal, source: Learning["source"], drafts: Draft[], signs: string[]) {
  const origin = { project: goal.project, team: goal.result?.team ?? null, source, sourceGoalId: goal.id };
  const own = [...signs.slice(0, 5), goal.text].filter((trigger) => trigger.length <= LONGEST_TRIGGER);

  // Masking a key can make a text longer.
  for (const draft of drafts.filter(({ text }) => text.length <= LONGEST_LEARNING)) {
    const triggers = [...(draft.triggers ?? []), ...own];
    const { learning, isNew } = learn(store, { ...draft, triggers }, origin, goal.spec.settings.memory.limit) ?? {};
    if (learning && isNew)
      appendEvent(store, goal.id, { type: "memory.learned", learningId: learning.id, text: learning.text });
  }
}
