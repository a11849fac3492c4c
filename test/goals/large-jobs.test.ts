import { describe, expect, test } from "vitest";
import { inEveryConversation, shell, testedProject, testFile, typeScriptProject, write } from "../support/projects.ts";
import { call, calls, createWorld, expectDone, httpError, say } from "../support/world.ts";

const SLOW = { tags: "slow" };
const isSummary = ({ tools }) => !tools.length;

describe("a goal with many findings", () => {
  const lines = (count, line) =>
    Array.from({ length: count }, (_, index) => `${line.replaceAll("N", index)}\n`).join("");
  const files = {
    "src/user.ts": "export interface User {\n  id: number;\n}\n",
    "src/names.ts": `import type { User } from "./user";\n${lines(80, "export const nameN = (user: User) => user.title;")}`,
    ...Object.fromEntries(["a", "c"].map((name) => [`src/${name}.ts`, lines(15, 'export const portN: number = "N";')])),
    "src/b.ts": lines(20, "export const twiceN = (n) => n * 2;"),
  };
  const fixes = {
    cause: write("src/user.ts", "export interface User {\n  id: number;\n  title: string;\n}\n"),
    TS2322: shell("perl -pi -e 's/\"//g' src/a.ts src/c.ts"),
    TS7006: shell("perl -pi -e 's/\\(n\\)/(n: number)/' src/b.ts"),
  };
  const worker = (request) => {
    if (isSummary(request)) return say("All typed.");
    return request.turn ? undefined : fixes[/Your subtask: .*(cause|TS\d+)/.exec(request.text)?.[1]];
  };

  test("fixes the shared cause first, and then groups of one kind", SLOW, async () => {
    const world = await createWorld({ ...typeScriptProject(files), worker });
    const goal = await world.goal("fix type errors");
    expect(goal).toMatchObject({ evidence: "proven", receipt: { rejected: [] } });
    expect(goal.subtasks.map(({ title, dependsOn }) => [title, dependsOn])).toEqual([
      ["The cause of 80 findings about User", []],
      ["30 findings (TS2322) in src/a.ts and 1 more file", ["1"]],
      ["20 findings (TS7006) in src/b.ts", ["1"]],
    ]);

    const briefOf = (title) => world.workerRequests().find(({ text }) => text.includes(`Your subtask: ${title}`)).text;
    expect(briefOf("The cause")).toContain("declared at src/user.ts:1");
    expect(briefOf("30").match(/^- src\/[ac].ts:\d+ TS2322/gm)).toHaveLength(30);
    expect(briefOf("30")).toContain(files["src/c.ts"]);
    expect(briefOf("30")).not.toContain("TS7006");
    expect(world.plannerRequests()).toEqual([]);
    const finished = (await world.goal("logs", goal.id)).findLast(({ type }) => type === "attempt.finished");
    expect(finished.report).toBe("All typed.");
  });

  test("offers its verified part at a cap, and goes on from there", SLOW, async () => {
    const world = await createWorld({ ...typeScriptProject(files), worker });
    const goal = await world.goal("fix type errors", "--max-steps", 2);
    expect(goal).toMatchObject({ status: "failed", reason: "budget" });
    const { out } = await world.raw(["show", goal.id]);
    expect(out).toContain("Verified so far: `npm run typecheck` 130 → 50 errors, and nothing else is worse.");
    expect(out).toMatch(/goal retry 1 --max-steps.*goal apply 1 --partial/s);

    await world.goal("retry", goal.id, "--max-steps", 50);
    expectDone(await world.goal("wait", goal.id));
    expect(world.workerRequests().filter(({ text }) => text.includes("Your subtask: The cause"))).toHaveLength(2);
  });

  test("goes on to the groups if no shared cause is found", SLOW, async () => {
    const refusing = (request) =>
      request.text.includes("Your subtask: The cause")
        ? say("CANNOT: no one cause")
        : request.turn
          ? undefined
          : calls(...Object.values(fixes));
    const world = await createWorld({ ...typeScriptProject(files), worker: refusing });
    expectDone(await world.goal("fix type errors"));
  });

  test("does not call its part verified if that breaks another check", SLOW, async () => {
    const settings = { checks: { lint: "! grep title src/user.ts" } };
    const world = await createWorld({ ...typeScriptProject(files), worker, settings });
    const { message } = await world.goal("fix type errors", "--max-steps", 2);
    expect(message).toMatch(/130 → 50 errors, but it is not safe to apply yet: `! grep title/);
  });
});

test("work that breaks a test, or that the reviewer refused, is not offered as verified", SLOW, async () => {
  const tests = testFile({ one: "lib.n > 0", two: "lib.n > 1", small: "lib.n < 5" });
  const world = await createWorld({
    ...testedProject({ "lib.js": "export const n = 0;\n", "test/sum.test.js": tests }),
    worker: [write("lib.js", "export const n = 9;\n"), say("Done."), write("lib.js", "export const n = 3;\n")],
    reviewer: [call("submit_review", { approved: false, feedback: "Made up." })],
  });
  const messageAt = async (steps) => (await world.goal("make the tests pass", "--max-steps", steps)).message;
  expect(await messageAt(2)).toMatch(/2 → 1 failures, but it is not safe to apply yet: .* 1 new failure/);
  expect(await messageAt(3)).toMatch(/2 → 0 failures, but it is not safe to apply yet: the reviewer objected: Made up/);
});

test("a planned question gets one answer, and no subtask may write", SLOW, async () => {
  const step = (id, team) => ({ id, title: id, instructions: `JOB-${id}`, team });
  const world = await createWorld({
    planner: [
      call("submit_plan", { subtasks: [step("a", "coder")] }),
      call("submit_plan", { subtasks: [step("a"), step("b")] }),
    ],
    worker: (request) => say(isSummary(request) ? "One answer." : `Found ${/JOB-(\w)/.exec(request.text)[1]}.`),
  });
  expect(await world.goal("what is here?", "--plan", "always")).toMatchObject({
    status: "done",
    answer: "One answer.",
  });
  expect(world.plannerRequests()[1].results[0]).toContain('there is no team "coder"');
  expect(world.workerRequests().find(isSummary).text).toMatch(/Found a.*Found b/s);
});

describe("cheaperModel", () => {
  const settings = { cheaperModel: "openai-chat/small" };
  const models = (requests) => [...new Set(requests.map(({ body }) => body.model))];
  const AIMED = ["--until", "grep -q right a.txt", "--attempts", 1, "--no-cache"];
  const finish = inEveryConversation(write("a.txt", "right\n"));

  test("makes the first attempt at aimed goals only, and the statistics show who solved what", SLOW, async () => {
    const world = await createWorld({ settings, worker: finish });
    const modelsOf = async (...args) => {
      const seen = world.workerRequests().length;
      expectDone(await world.goal("write it", ...args));
      return models(world.workerRequests().slice(seen));
    };
    expect(await modelsOf(...AIMED)).toEqual(["small"]);
    expect(await modelsOf("--no-cache")).toEqual(["scripted"]);
    expect(await modelsOf(...AIMED, "--model", "openai-chat/named")).toEqual(["named"]);
    expect(models(world.reviewerRequests())).not.toContain("small");

    const { groups } = await world.goal("stats", "--by", "rung");
    expect(groups).toMatchObject([
      { name: "model", done: 2 },
      { name: "cheaperModel", done: 1 },
    ]);
  });

  test.each([
    ["is rejected", inEveryConversation(write("a.txt", "wrong\n"))],
    ["gives up", () => say("CANNOT: too hard")],
    ["is unknown to its provider", () => httpError(404)],
    ["never finishes", ({ turn }) => shell(`echo ${turn}`)],
  ])("hands over without using up an attempt if it %s", SLOW, async (_, small) => {
    const world = await createWorld({
      settings,
      worker: (request) => (request.body.model === "small" ? small : finish)(request),
    });
    expect(await world.goal("write it", ...AIMED, "--max-steps", 10)).toMatchObject({ status: "done", attempts: 2 });
    expect(models(world.workerRequests())).toEqual(["small", "scripted"]);
  });
});

test("each role can have its own effort", SLOW, async () => {
  const world = await createWorld({
    settings: { models: { "openai-chat/scripted": { effort: { default: "low", reviewer: "high" } } } },
    worker: [calls(write("a.txt", "a\n"))],
  });
  expectDone(await world.goal("write it"));
  expect([world.workerRequests(), world.reviewerRequests()].map(([{ body }]) => body.reasoning_effort)).toEqual([
    "low",
    "high",
  ]);
});
