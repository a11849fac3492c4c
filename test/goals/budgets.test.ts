import { expect, test } from "vitest";
import { inEveryConversation, shell } from "../support/projects.ts";
import { call, calls, createWorld, expectDone, say } from "../support/world.ts";

test("the cap on tool calls holds inside one reply, and a retry under a higher cap goes on", {
  tags: "slow",
}, async () => {
  const world = await createWorld({ worker: [calls(...[1, 2, 3].map((number) => shell(`echo ${number} >> a.txt`)))] });

  const capped = await world.goal("count to three", "--until", "grep 3 a.txt", "--max-tool-calls", 2);
  expect(capped).toMatchObject({ status: "failed", reason: "budget" });
  expect(capped.message).toContain("goal retry 1 --max-tool-calls 4");
  await world.goal("retry", 1);
  expect((await world.goal("wait", 1)).reason).toBe("budget");

  await world.goal("retry", 1, "--max-tool-calls", 4);
  const goal = await world.goal("wait", 1);
  expectDone(goal);
  expect([world.fileOf(goal, "a.txt"), world.workerRequests().length]).toEqual(["1\n2\n3\n", 2]);
});

test("the daily cap holds over all goals, whatever a project says, until it is raised", async () => {
  // Each call costs a dollar.
  const usage = { output: 1000 };
  const models = { "openai-chat/scripted": { maxOutputTokens: 1000, price: { input: 0, output: 1000 } } };
  const world = await createWorld({
    files: { ".goal/config.yaml": { dailyCost: 100 } },
    settings: { models, dailyCost: 3.1 },
    worker: inEveryConversation(
      call("write_file", { path: "a.txt", content: "a" }, { usage }),
      say("Done.", { usage }),
    ),
  });
  const args = ["make a file", "--until", "test -f a.txt", "--no-cache", "--no-review"];

  const first = await world.run(args);
  expect([first.json.usage.costUsd, first.err]).toEqual([2, expect.stringContaining("Skipped dailyCost")]);
  await world.goal(...args, "--detach");
  await world.logged(2, /daily cap/);
  const { waiting, today } = await world.goal("status");
  expect(waiting).toMatchObject([{ id: 2, status: "queued", reason: "daily_budget" }]);
  expect([today.costUsd, waiting[0].resumeAt]).toEqual([3, expect.stringContaining("T00:00:00")]);

  world.configure({ sandbox: "off", models, dailyCost: 10 });
  await world.goal("retry", 2);
  expect(await world.goal("wait", 2)).toMatchObject({ status: "done", usage: { costUsd: 2 } });

  // The goal would not fit in tomorrow's cap either.
  world.configure({ sandbox: "off", models, dailyCost: 0.01 });
  expect(await world.goal(...args)).toMatchObject({
    status: "failed",
    reason: "budget",
    message: expect.stringMatching(/One model call could pass.*dailyCost/),
    usage: { modelCalls: 0 },
  });
});
