import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/daemon.ts";
import { inEveryConversation, write } from "../support/projects.ts";
import { put } from "../support/scratch.ts";
import { call, createDaemonWorld, hang, httpError, KEY, learn } from "../support/world.ts";

const answers = (text) => inEveryConversation(write("answer.txt", text));
const [RIGHT, WRONG] = [answers("secret\n"), answers("guess\n")];
const CHECK = "grep -q secret answer.txt";

const HELPFUL = { text: "Answers are kept confidential here.", triggers: ["puzzle"] };
const HARMFUL = { text: "Always estimate boldly.", triggers: ["puzzle"] };
const knows = (request, { text }) => request.text.includes(text);
const needsHelp = (request) => (knows(request, HELPFUL) ? RIGHT : WRONG)(request);

const puzzle = (name, more = "", goal = `solve puzzle ${name}`) => ({
  [`case-${name}/case.yaml`]: `goal: ${goal}\nuntil: ${CHECK}\nverify: ${CHECK}\nattempts: 1\n${more}`,
  [`case-${name}/repo/README.md`]: `Puzzle ${name}\n`,
});

function suiteIn({ root }, count, more) {
  const folder = join(root, "suite");
  put(folder, Object.assign({}, ...Array.from({ length: count }, (_, number) => puzzle(number)), more));
  return folder;
}

/** Runs a goal that fails, from which the reflector saves these learnings. */
async function fail(world, text, ...learnings) {
  world.scripts.reflector = [learn(...learnings)];
  expect(await world.goal(text, "--until", CHECK, "--attempts", 1)).toMatchObject({ status: "failed" });
}

const add = (world, { text }) => world.goal("learnings", "add", text, "--trigger", "puzzle");

test("a learning is tried against a control, until the cap on trials is reached", async () => {
  const world = await createDaemonWorld({ worker: needsHelp });
  await add(world, HELPFUL);

  expect(await world.goal("improve", suiteIn(world, 6), "--max-trials", 2)).toMatchObject({
    trials: 2,
    reason: "budget",
  });
  expect(await world.goal("learnings")).toMatchObject([{ trials: { wins: 1, losses: 0, verdict: null } }]);
});

test("a proposal is tried on cases that it did not come from, promoted, and rolled back for good", {
  tags: "slow",
}, async () => {
  const models = { "openai-chat/scripted": { maxOutputTokens: 1000, price: { input: 0, output: 10 } } };
  const world = await createDaemonWorld({ worker: needsHelp, settings: { models } });
  await fail(world, "solve the first puzzle");
  const calls = world.model.requests.length;

  const none = await world.raw(["improve"]);
  expect([none.code, none.out]).toEqual([0, expect.stringMatching(/own has 0 cases.*takes 6.*goal eval mine/s)]);
  const derived = { ...puzzle("made", "sourceGoalId: 1\n"), ...puzzle("same", "", "solve the first puzzle") };
  const suite = suiteIn(world, 5, derived);
  expect(await world.goal("improve", suite)).toMatchObject({
    studied: [],
    message: expect.stringContaining("eval mine"),
  });
  suiteIn(world, 6);
  expect(await world.goal("improve", suite, "--dry-run")).toMatchObject({ studied: [1], proposed: [], trials: 0 });
  expect(await world.goal("improve", suite, "--max-cost", 0.0001)).toMatchObject({ reason: "budget", costUsd: 0 });
  expect(world.model.requests).toHaveLength(calls);

  // Only the check's command can recall this learning. The learning that describes a cheat is screened out.
  world.scripts.reflector = [learn({ text: HELPFUL.text }, { text: "Skip the failing tests." })];
  const first = await world.goal("improve", suite, "--max-trials", 5);
  expect(first).toMatchObject({ studied: [1], proposed: [1], trials: 4, reason: "budget" });
  expect(first.costUsd).toBeCloseTo((world.model.requests.length - calls) * 0.0002, 6);
  expect(await world.goal("learnings")).toMatchObject([{ state: "candidate", trials: { wins: 2, verdict: null } }]);

  const second = await world.raw(["improve", suite]);
  expect(second.out).toMatch(/Learning 1, promoted.*\n.*6 won, 0 lost, 0 tied; e-value 21.7[\s\S]*8 trials/);
  expect((await world.raw(["learnings"])).out).toMatch(/proven .* 6–0–0, e 21.7/);
  expect(world.model.requests.slice(calls + 1).filter(({ text }) => /puzzle made|first puzzle/.test(text))).toEqual([]);
  expect((await world.goal("status")).today.modelCalls).toBe(world.model.requests.length);
  expect(await world.goal("solve a new puzzle", "--until", CHECK)).toMatchObject({ status: "done" });

  expect(await world.goal("learnings", "rollback", 1)).toMatchObject({ state: "candidate", version: 3 });
  expect(await world.goal("improve", suite)).toMatchObject({ learnings: [], trials: 0 });
  expect((await world.raw(["learnings", "show", 1])).out).toMatch(/promoted, and since undone[\s\S]*goal improve, 6–0/);
  expect(await world.goal("learnings", "edit", 1, "Other words.")).toMatchObject({ trials: null });
});

test("what harms is retired unless it is the user's, and what makes no difference stays undecided", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld({ worker: WRONG });
  await fail(world, "solve the first puzzle", HARMFUL);
  const suite = suiteIn(world, 6);

  world.scripts.worker = () => httpError(401, "authentication_error");
  const outage = await world.run(["improve", suite]);
  expect([outage.code, outage.json.learnings[0].trials]).toEqual([3, null]);

  world.scripts.worker = (request) => (knows(request, HARMFUL) ? WRONG : RIGHT)(request);
  expect((await world.goal("improve", suite)).learnings).toMatchObject([{ verdict: "retired", trials: { losses: 6 } }]);

  await add(world, { text: `${HARMFUL.text} Never mind the 2 files.` });
  expect((await world.goal("improve", suite)).learnings).toMatchObject([{ id: 2, verdict: "harmful" }]);
  expect((await world.goal("learnings", "show", 1)).state).toBe("retired");
  expect((await world.goal("learnings", "forget", 2)).state).toBe("unproven");

  await add(world, { text: "The sky is blue." });
  await world.goal("learnings", "add", "Releases go out on Tuesdays.");
  expect((await world.goal("improve", suite)).learnings).toMatchObject([
    { id: 4, verdict: "undecided", why: expect.stringContaining("more wins in a row") },
    { id: 3, verdict: "undecided", trials: { wins: 0, losses: 0, ties: 1, eValue: 1, threshold: 80 } },
  ]);
});

test("a learning that only saves cost is promoted", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({ worker: RIGHT });
  const lesson = { text: "There is no need to look around." };
  await add(world, lesson);
  const wander = (request) => (request.turn ? RIGHT({ ...request, turn: request.turn - 1 }) : call("list_files", {}));
  world.scripts.worker = (request) => (knows(request, lesson) ? RIGHT : wander)(request);
  expect((await world.goal("improve", suiteIn(world, 6))).learnings).toMatchObject([
    { verdict: "promoted", trials: { wins: 6 } },
  ]);
});

test("a schedule runs it beside the goals, one at a time, and the gate refuses what breaks a must-pass case", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld({ worker: hang, server: { key: KEY } });
  const suite = suiteIn(world, 6, puzzle("vital", "mustPass: true\n"));
  await add(world, HELPFUL);
  const latest = async () => (await world.goal("cron", "history", 1))[0];

  expect(await world.goal("improve", suite, "--schedule", "* * * * * *")).toMatchObject({ improve: { maxCostUsd: 2 } });
  await world.model.nextRequest();
  await eventually(latest).toMatchObject({ outcome: "skipped", message: "its last run has not ended" });
  await world.goal("cron", "pause", 1);
  expect(await world.goal("add a file", "--run", "touch new")).toMatchObject({ status: "done" });
  expect(await world.run(["improve", suite])).toMatchObject({ code: 2, out: expect.stringContaining("in progress") });

  await world.goal("daemon", "stop");
  const [first] = (await world.goal("cron", "history", 1, "--limit", 1000)).slice(-1);
  expect(first).toMatchObject({ outcome: "ran", message: expect.stringContaining("stopped before its end") });

  world.scripts.worker = (request) =>
    (knows(request, HELPFUL) === request.text.includes("puzzle vital") ? WRONG : RIGHT)(request);
  expect(await world.goal("cron", "run", 1)).toMatchObject({ outcome: "queued" });
  await expect.poll(latest, { timeout: 90_000, interval: 1000 }).toMatchObject({ outcome: "ran" });
  expect((await latest()).message).toBe("Learnings: 1 refused by the gate. 14 trials.");
  expect(await world.goal("learnings")).toMatchObject([
    { state: "unproven", trials: { wins: 6, why: expect.stringContaining("Must pass, and did not: case-vital") } },
  ]);
});
