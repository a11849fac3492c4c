// Made-up learnings, schedules and eval runs.
import { endRun, saveGateVerdict, saveTrial, startRun } from "../../../src/evals/records.ts";
import { summariseTrials } from "../../../src/evals/summary.ts";
import { recordExperimentPair, recordExperimentVerdict } from "../../../src/state/memory/experiments.ts";
import { recordExposure, recordExposureOutcome } from "../../../src/state/memory/exposures.ts";
import { addOrMergeLearning } from "../../../src/state/memory/learn.ts";
import { reviseLearning } from "../../../src/state/memory/versions.ts";
import { nextSlots, parseTiming } from "../../../src/state/schedules/cron.ts";
import { pauseSchedule, recordSlot, saveSchedule } from "../../../src/state/schedules/records.ts";
import { ago, DAY, random } from "./history.ts";

const LEARNINGS = [
  { text: "Run `npm run codegen` after changing a schema, or the type check fails on stale types.", seen: 31, wins: 9 },
  { text: "Tests that touch dates need `TZ=UTC`; the fixtures were recorded in it.", seen: 12, wins: 3 },
  { text: "Import from `@shop/ui`, never from its `src` folder, which the bundler does not resolve.", seen: 7 },
  { text: "Migrations are append-only. Add a new one instead of editing the last.", seen: 0 },
  { text: "Amounts of money are whole cents everywhere but in templates.", seen: 24, pinned: true },
];

export function addLearnings(store, project) {
  for (const [index, { text, seen, wins = 0, pinned }] of LEARNINGS.entries()) {
    const origin = { project, team: null, source: pinned ? "user" : "reflector", sourceGoalId: pinned ? null : 1 };
    const { learning } = ago((40 - index * 7) * DAY, () =>
      addOrMergeLearning(store, { text, tags: ["build"] }, origin, 100),
    );
    if (pinned) reviseLearning(store, learning.id, { pinned }, "pinned");

    for (let goalId = 1; goalId <= seen; goalId++) {
      recordExposure(store, goalId, `${index}`, [learning.id]);
      recordExposureOutcome(store, goalId, `${index}`, random() < 0.85);
    }
    for (let pair = 0; wins && pair < wins + 4; pair++) {
      const outcome = pair < wins ? "win" : "tie";
      recordExperimentPair(store, project, learning, {
        caseFolder: "case",
        caseDigest: `${pair}`,
        outcome,
        trials: {},
      });
    }
    if (wins < 9) continue;
    recordExperimentVerdict(store, learning, "promoted", "it helps, and the gate passed");
    reviseLearning(store, learning.id, { state: "proven" }, "promoted");
  }
}

export function addSchedules(store, specs) {
  const schedules = [
    ["0 3 * * *", "Fix lint", 1],
    ["0 9 * * mon", "Update dependencies that have patch releases", 7],
  ];
  for (const [index, [expression, text, days]] of schedules.entries()) {
    const { project, request, handover } = specs[index];
    const timing = parseTiming(expression, "UTC");
    const [nextAt] = nextSlots(timing, Date.now(), 1);
    const template = { text, priority: 0, request, project, branch: "main", env: {}, handover };
    const id = saveSchedule(store, { ...timing, missed: "once", nextAt, project: project.root, file: null, template });

    const slots = [
      { outcome: "ran", message: null, goalId: 9 },
      { outcome: "skipped", message: "the result of goal 8 is not reviewed", goalId: 8 },
      { outcome: "ran", message: null, goalId: 8 },
      { outcome: "missed", message: "the daemon was not running", goalId: null },
    ];
    for (const [back, slot] of slots.entries())
      recordSlot(store, id, { ...slot, time: nextAt - (back + 1) * days * DAY });
    if (index) pauseSchedule(store, id, null);
  }
}

export function addEvalRuns(store) {
  const runs = [
    { passed: 29 },
    { passed: 31, verdict: "pass", messages: [] },
    { passed: 19, verdict: "regression", messages: ["The pass rate fell by 25 points."] },
    { passed: 28, verdict: "inconclusive", messages: ["The provider failed in 3 trials."] },
    { passed: 33, verdict: "pass", messages: [] },
  ];
  for (const [index, { passed, verdict, messages }] of runs.entries()) {
    const run = { suite: "evals/tasks", label: "custom/sample", setup: "" };
    const id = ago((14 - index * 3) * DAY, () => startRun(store, run));
    const trials = Array.from({ length: 40 }, (_, each) => ({
      ...{
        case: `case-${each}`,
        outcome: each < passed ? "passed" : "failed",
        firstTry: each < passed,
        falseDone: false,
      },
      ...{ cheatsCaught: 0, tokens: 40_000, costUsd: random() / 5, elapsedMs: 60_000, attempts: 1, digest: "" },
      why: each < passed ? "" : "Not done after 3 attempts: `npm test` fails with 1 failure",
    }));
    for (const trial of trials) saveTrial(store, id, 0, trial, { text: "fix failing tests" });
    endRun(store, id, summariseTrials(trials), true);
    if (verdict) saveGateVerdict(store, id, { verdict, messages, baselinePassRate: 29 / 40 });
  }
}
