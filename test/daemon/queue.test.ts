import { expect, test } from "vitest";
import { createsFile, deferredReply, FAILING } from "../support/daemon.ts";
import { write } from "../support/projects.ts";
import { createDaemonWorld, createWorld, expectDone, hang } from "../support/world.ts";

test("projects take turns, and `priority` moves a goal past them all", { tags: "slow" }, async () => {
  const world = await createWorld({ settings: { concurrency: 1 }, worker: [hang()] });
  const other = world.project("other", {});
  await world.goal("hold the worker", "-d");
  await world.model.nextRequest();
  for (const project of [world, world, other, other, world])
    await project.goal("make a file", "-d", ...createsFile("a"));

  expect(await world.goal("priority", 6, "high")).toMatchObject({ status: "queued", priority: 10 });
  await world.goal("cancel", 1);
  await world.goal("wait", 3);

  const order = (await world.goal("list")).sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  expect(order.map(({ id }) => id)).toEqual([1, 6, 4, 2, 5, 3]);
  expect((await world.run(["priority", 3, 1])).code).toBe(2);
});

test("a failed parent blocks its chain at no cost, and a retry frees it", { tags: "slow" }, async () => {
  const first = deferredReply();
  const world = await createWorld({ worker: [first.reply] });
  await world.goal("the parent", "-d", "--attempts", 1, "--until", "test -f a");
  const child = await world.goal("the child", "-d", "--after", 1, "--until", "test -f a -a -f b");
  await world.goal("the grandchild", "-d", "--after", 2, "--run", "cat a b > c");
  expect(child).toMatchObject({ status: "queued", reason: "after", after: 1 });

  first.resolve({ text: "I changed nothing." });

  const blocked = { status: "blocked", reason: "dependency", attempts: 0, startedAt: null };
  expect(await world.run(["wait", 3])).toMatchObject({ code: 3, json: blocked });
  expect(await world.goal("show", 2)).toMatchObject({
    ...blocked,
    message: expect.stringContaining("goal 1, which failed"),
  });
  expect(world.workerRequests()).toHaveLength(1);

  world.scripts.worker = ({ turn, text }) =>
    turn ? undefined : text.includes("the child") ? write("b", "B") : write("a", "A");
  await world.goal("retry", 1);

  expect(world.fileOf(await world.goal("wait", 3), "c")).toBe("AB");
  expect((await world.raw(["diff", 3])).out.match(/^diff .*/gm)).toEqual(["diff --git a/c b/c"]);
  expect((await world.run(["apply", 2])).err).toContain("builds on goal 1, which is not applied");
  expect((await world.run(["a stray", "--after", 99])).code).toBe(2);
});

test("a goal behind a blocked one stays queued, and says who is needed", async () => {
  const world = await createWorld();
  await world.goal("needs a model");

  const child = await world.goal("the child", "-d", "--after", 1);

  expect(child).toMatchObject({ reason: "after", message: expect.stringContaining("goal 1, which needs you") });
});

test("a key names one goal in its project, also under a race, and brings its daemon back", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld({ worker: [hang()] });
  const submit = (project, ...flags) => project.goal("a keyed goal", "-d", "--key", "nightly", ...flags);

  const raced = await Promise.all([submit(world), submit(world), submit(world)]);
  expect(raced.map(({ id, key }) => [id, key])).toEqual(Array(3).fill([1, "nightly"]));
  expect((await submit(world.project("other", {}), ...FAILING)).id).toBe(2);

  await world.goal("daemon", "stop");
  expect((await submit(world)).id).toBe(1);
  expect((await world.goal("daemon", "status")).running).toBe(true);
});

test("a note reaches a running worker at its next step, once", async () => {
  const first = deferredReply();
  const world = await createWorld({ worker: [first.reply, write("b", "b")] });
  await world.goal("write two files", "-d", "--until", "test -f a -a -f b");
  await world.model.nextRequest();

  await world.goal("note", 1, "keep them short");
  first.resolve(write("a", "a"));

  expectDone(await world.goal("wait", 1));
  expect(world.workerRequests().map(({ text }) => text.split("keep them short").length - 1)).toEqual([0, 1, 1]);
  expect((await world.run(["note", 1, "too late"])).code).toBe(2);
});
