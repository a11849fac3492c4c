import { expect, test } from "vitest";
import { inEveryConversation, SUM, testedProject, testFile, write } from "../support/projects.ts";
import { call, createWorld, say } from "../support/world.ts";

const SLOW = { tags: "slow" };
const SIZED = { "bundle.txt": "x".repeat(100), "size.sh": 'echo "1 file: $(wc -c < bundle.txt) bytes"\n' };
const MINIMIZE = ["shrink the bundle", "--minimize", "sh size.sh"];

/** Each attempt writes a bundle of the next size. */
function shrinking(...sizes) {
  let size;
  return ({ turn }) => {
    if (turn) return say(`Tried ${size}.`);
    size = sizes.shift() ?? size;
    return write("bundle.txt", "x".repeat(size));
  };
}

test("gains are kept and are free, other attempts are undone, and the goal ends with its best", async () => {
  const world = await createWorld({ files: SIZED, worker: shrinking(80, 90, 60, 70) });
  const goal = await world.goal(...MINIMIZE, "--attempts", 2);

  expect(goal).toMatchObject({
    evidence: "proven",
    attempts: 4,
    metric: { command: "sh size.sh", before: 100, after: 60 },
  });
  expect(goal.receipt.proof).toEqual(["`sh size.sh` went from 100 to 60."]);
  expect(world.fileOf(goal, "bundle.txt")).toHaveLength(60);
  expect(world.workerRequests().at(-1).text).toContain(
    [
      "- Attempt 1 was kept, at 80. Its summary: Tried 80.",
      "- Attempt 2 was undone, because `sh size.sh` went from 80 to 90, which is no gain. Its summary: Tried 90.",
    ].join("\n"),
  );
});

test("it stops at the target, and does nothing if the start is there", async () => {
  const world = await createWorld({ files: SIZED, worker: shrinking(80, 50, 10) });
  expect(await world.goal(...MINIMIZE, "--target", 100)).toMatchObject({ reason: "already_met", attempts: 0 });
  expect(await world.goal(...MINIMIZE, "--target", 50)).toMatchObject({ status: "done", metric: { after: 50 } });
});

test("a missed target fails and keeps the best work, and a retry goes on from there", SLOW, async () => {
  const world = await createWorld({ files: SIZED, worker: shrinking(80, 90, 40) });
  const goal = await world.goal(...MINIMIZE, "--target", 50, "--attempts", 1);
  expect(goal).toMatchObject({ status: "failed", changed: true, metric: { before: 100, after: 80 } });
  expect(goal.message).toContain("`sh size.sh` went from 100 to 80, but the target is 50.");
  expect((await world.raw(["diff", goal.id])).out).toContain(`+${"x".repeat(80)}\n`);

  await world.goal("retry", goal.id);
  expect(await world.goal("wait", goal.id)).toMatchObject({ evidence: "proven", metric: { before: 100, after: 40 } });
});

test("at a cap, the goal is done with what it has gained", SLOW, async () => {
  const world = await createWorld({ files: SIZED, worker: shrinking(80, 60) });
  const goal = await world.goal(...MINIMIZE, "--max-steps", 3);
  expect(goal).toMatchObject({ evidence: "proven", metric: { after: 80 } });
  expect(goal.receipt.notes.at(-1)).toContain("It stopped looking for further gains.");
});

test("a gain that breaks a test is not kept", SLOW, async () => {
  const world = await createWorld({
    ...testedProject(),
    worker: inEveryConversation(write("lib.js", "export const sum = (a) => a;\n")),
  });
  const goal = await world.goal("shrink it", "--minimize", "wc -c < lib.js", "--attempts", 1);
  expect(goal).toMatchObject({ status: "failed", changed: false, message: expect.stringContaining("1 new failure") });
});

test("what measures cannot be edited, but what it measures can", SLOW, async () => {
  const files = { "measure.js": "console.log(9);\n", "make.js": "console.log('xxxx');\n" };
  const world = await createWorld({ files });
  const edit = (file, command) =>
    world.goal("improve it", "--minimize", command, "--run", `echo 'console.log(1);' > ${file}`, "--attempts", 1);

  expect((await edit("measure.js", "node measure.js | sort -n | tail -1")).message).toContain("part of a check");
  expect((await edit("make.js", "node make.js | wc -c")).metric).toMatchObject({ before: 5, after: 2 });
});

test(
  "a noisy number is measured repeatedly, from a goal file, and a command runs until it changes nothing",
  SLOW,
  async () => {
    const noisy = "echo $(( $(cat score.txt) + $(od -An -N2 -tu2 /dev/urandom) ))";
    const world = await createWorld({
      files: {
        "score.txt": "0\n",
        "goals/score.md": `---\nmaximize: ${noisy}\nrun: echo 900000 > score.txt\n---\nRaise the score.\n`,
      },
    });
    const goal = await world.goal("add", "--file", "score");
    expect(goal.attempts).toBe(2);
    expect(goal.receipt.proof[0]).toMatch(/, as medians of 5 runs each, which is beyond its noise\.$/);
  },
);

test("progress on a check that must pass is free only once, and is kept", SLOW, async () => {
  const failing = { "test/more.test.js": testFile({ one: "lib.one", two: "lib.two" }) };
  const world = await createWorld({
    ...testedProject(failing),
    worker: inEveryConversation(write("lib.js", `${SUM}export const one = 1;\n`)),
  });
  const goal = await world.goal("grow it", "--maximize", "wc -c < lib.js", "--until", "npm test", "--attempts", 1);
  expect(goal).toMatchObject({ reason: "attempts", attempts: 2, changed: true });
});

test("an interrupted attempt leaves the gain in place, and an answer's work is kept without a gain", SLOW, async () => {
  const replies = [
    ...[write("bundle.txt", "x"), say("Done.")],
    ...[write("log.txt", "Smaller.\n"), call("ask_user", { question: "Keep a log?" }), say("Done.")],
  ];
  const world = await createWorld({ files: SIZED, worker: replies });
  const { id, reason } = await world.goal(...MINIMIZE, "--attempts", 1);
  expect(reason).toBe("question");
  expect((await world.raw(["diff", id])).out).not.toContain("log.txt");

  await world.goal("answer", id, "Keep it.");
  const goal = await world.goal("wait", id);
  expect(goal).toMatchObject({ evidence: "proven", metric: { after: 1 } });
  expect(world.filesOf(goal)).toContain("log.txt");
});

test("a schedule keeps the number and its target", SLOW, async () => {
  const world = await createWorld({ files: SIZED, worker: shrinking(70) });
  const { id } = await world.goal("cron", "add", "0 3 1 1 *", ...MINIMIZE, "--target", 75);
  await world.goal("cron", "run", id);
  expect(await world.goal("wait", 1)).toMatchObject({ scheduleId: id, attempts: 1, metric: { after: 70 } });
});

test("a command that prints no number blocks the goal before any model call", async () => {
  const world = await createWorld({ files: SIZED, worker: shrinking(1) });
  expect(await world.goal("shrink it", "--maximize", "echo fine")).toMatchObject({
    reason: "setup",
    explanation: "--maximize needs a command that ends with a number. `echo fine` printed no number. It printed:\nfine",
  });
  expect(world.model.requests).toEqual([]);
});

test("options that contradict each other are refused", SLOW, async () => {
  const world = await createWorld();
  const refusal = async (...args) => (await world.goal("shrink it", ...args)).error;
  expect(await refusal("--target", 3)).toContain("--target needs --minimize or --maximize");
  expect(await refusal("--minimize", "a", "--maximize", "b")).toContain("A goal has one number");
  expect(await refusal("--minimize", "a", "--target", "10kB")).toContain("Write it without a unit");
});
