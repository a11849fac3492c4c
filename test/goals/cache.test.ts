import { describe, expect, test } from "vitest";
import {
  edit,
  inEveryConversation,
  shell,
  TYPE_ERROR,
  TYPE_ERROR_FIXED,
  typeScriptProject,
  write,
} from "../support/projects.ts";
import { call, createDaemonWorld, createWorld, expectDone, say } from "../support/world.ts";

const NO_HITS = { exact: 0, pattern: 0, learned: 0 };

describe("the exact layer", () => {
  test("answers a repeated goal, runs its tools again, and misses once a file differs", { tags: "slow" }, async () => {
    const worker = inEveryConversation(shell("cp source.txt copy.txt"));
    const world = await createDaemonWorld({ files: { "source.txt": "one\n" }, worker });
    const first = await world.goal("copy it");
    await world.goal("daemon", "restart");

    const again = await world.goal("copy it");
    expect([again.cache.exact, again.usage.modelCalls, world.fileOf(again, "copy.txt")]).toEqual([3, 0, "one\n"]);
    expect((await world.raw(["show", again.id])).out).toContain("no model calls · 3 cached replies");
    expect((await world.goal("cache")).exact).toMatchObject({
      entries: 3,
      lookups: 6,
      hits: 3,
      rejected: 0,
      savedCostUsd: null,
      savedTokens: first.usage.inputTokens + first.usage.outputTokens,
    });

    expect((await world.goal("copy it", "--no-cache")).cache).toEqual(NO_HITS);
    expect((await world.goal("copy it", "--model", "openai-chat/other")).cache).toEqual(NO_HITS);
    world.put({ "source.txt": "two\n" });
    expect((await world.goal("copy it")).cache).toEqual(NO_HITS);

    expect((await world.run(["cache", "clear", "exakt"])).code).toBe(2);
    expect(await world.goal("cache", "clear", "exact")).toEqual({ cleared: 9 });
    expect((await world.goal("copy it")).cache).toEqual(NO_HITS);
  });

  test("never serves a rejected attempt's replies, even from a goal that was then done", { tags: "slow" }, async () => {
    const world = await createWorld({ worker: [say("Nothing to do."), write("a.txt", "a\n")] });
    expect((await world.goal("write a file", "--no-memory")).attempts).toBe(2);

    world.scripts.worker = inEveryConversation(write("a.txt", "a\n"));
    const again = await world.goal("write a file", "--no-memory");

    expect([again.status, again.attempts]).toEqual(["done", 1]);
  });

  test("makes one call for identical requests in flight", { tags: "slow" }, async () => {
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const world = await createWorld({
      worker: (request) => held.then(() => inEveryConversation(write("a.txt", "a\n"))(request)),
    });
    for (const id of [1, 2]) {
      await world.goal("write a file", "--detach");
      await world.logged(id, /Attempt 1 started/);
    }
    await world.model.nextRequest();
    release();

    for (const id of [1, 2]) expectDone(await world.goal("wait", id));
    expect(world.workerRequests().filter(({ turn }) => turn === 0)).toHaveLength(1);
  });

  test("forgets what has expired, and what does not fit", { tags: "slow" }, async () => {
    const large = (letter) => inEveryConversation(write("a.txt", letter.repeat(600_000)));
    const world = await createWorld({ worker: large("a"), settings: { cache: { megabytes: 1 } } });
    await world.goal("write many a", "--until", "test -s a.txt");
    world.scripts.worker = large("b");
    await world.goal("write many b", "--until", "test -s a.txt");
    expect((await world.goal("cache")).exact.bytes).toBeLessThan(1e6);

    world.configure({ cache: { lifetime: "1ms" } });
    expect((await world.goal("write many b", "--until", "test -s a.txt")).cache).toEqual(NO_HITS);
  });
});

describe("the pattern layer", () => {
  const plan = (path) =>
    call("submit_plan", { subtasks: [{ id: "a", title: `Mend ${path}`, instructions: `Mend ${path}.` }] });
  const worker = ({ turn, text }) => (turn ? undefined : write(/Mend (\w\.txt)\./.exec(text)[1], "ok\n"));

  test("reuses the plan of a rewording, shows it to a related goal, and drops it when it fails", async () => {
    const files = { "a.txt": "bug\n", "b.txt": "bug\n" };
    const world = await createWorld({ files, worker, planner: [plan("a.txt"), plan("b.txt"), plan("a.txt")] });
    const planned = (text, ...more) => world.goal(text, "--plan", "always", ...more);
    await planned("fix the bug in a.txt");

    const reworded = await planned("Please fix the issue in a.txt.");
    expect([reworded.status, reworded.cache.pattern, world.plannerRequests().length]).toEqual(["done", 1, 1]);

    const related = await planned("fix the bug in b.txt");
    expect([related.cache.pattern, world.fileOf(related, "a.txt")]).toEqual([0, "bug\n"]);
    expect(world.plannerRequests()[1].text).toMatch(/A worked example[\s\S]*Mend a\.txt/);

    world.scripts.worker = () => say("Done.");
    expect((await planned("fix the problem in a.txt", "--attempts", 1)).status).toBe("failed");
    world.scripts.worker = worker;
    expect((await planned("fix the problem in a.txt")).cache.pattern).toBe(0);
    expect((await world.goal("cache")).pattern).toMatchObject({ hits: 2, rejected: 1 });
  });
});

describe("the learned layer", () => {
  test("replays a proven fix on another branch, until a touched file differs or the result is discarded", {
    tags: "slow",
  }, async () => {
    const world = await createWorld({
      ...typeScriptProject(),
      worker: inEveryConversation(edit("src/port.ts", '"80"', "80")),
    });
    await world.goal("fix type errors");
    world.git("switch", "--quiet", "--create", "other");
    world.put({ "src/host.ts": "export const host = 1;\n" });
    await world.goal("gc");

    const replayed = await world.goal("make the typecheck pass");
    expect(replayed).toMatchObject({
      evidence: "proven",
      attempts: 0,
      usage: { modelCalls: 0 },
      cache: { learned: 1 },
    });
    expect(replayed.receipt.notes).toEqual([
      "Replayed from goal 1, and validated again.",
      expect.stringMatching(/had taken [\d,]+ tokens to make/),
    ]);
    expect([world.fileOf(replayed, "src/port.ts"), world.filesOf(replayed)]).toEqual([
      TYPE_ERROR_FIXED,
      expect.arrayContaining(["src/host.ts"]),
    ]);

    // The same findings in a file that has more in it now.
    world.put({ "src/port.ts": `${TYPE_ERROR}export const more = 1;\n` });
    const longer = await world.goal("fix type errors");
    expect([longer.cache, world.fileOf(longer, "src/port.ts")]).toEqual([
      NO_HITS,
      `${TYPE_ERROR_FIXED}export const more = 1;\n`,
    ]);

    // The first goal's replies would make the discarded change again.
    world.git("checkout", "--quiet", "--force", "main");
    world.git("clean", "--quiet", "--force");
    await world.goal("discard", replayed.id);
    expect((await world.goal("fix type errors")).cache).toEqual(NO_HITS);
  });

  test("drops a replay that fails, and goes on to the model", async () => {
    const until = ["--until", "cmp -s answer.txt expected.txt"];
    const world = await createWorld({
      files: { "expected.txt": "one\n" },
      worker: inEveryConversation(write("answer.txt", "one\n")),
    });
    await world.goal("write the answer", ...until);
    world.put({ "expected.txt": "two\n" });
    world.scripts.worker = inEveryConversation(write("answer.txt", "two\n"));

    const { out, err } = await world.raw(["write the answer", ...until]);

    expect(err).toMatch(/Replaying the change of goal 1[\s\S]*The replay was dropped/);
    expect(out).toMatch(/done, proven[\s\S]*1 attempt · 3 model calls/);
    expect((await world.goal("cache")).learned).toMatchObject({ entries: 1, hits: 1, rejected: 1, savedTokens: 0 });
  });

  test("is not fooled by a check that says less than the goal", { tags: "slow" }, async () => {
    const until = ["--until", "test -s out.txt"];
    const worker = inEveryConversation(call("read_file", { path: "data.txt" }), write("out.txt", "summary\n"));
    const world = await createWorld({ files: { "data.txt": "one\n" }, worker });
    await world.goal("summarise the data", ...until);

    expect((await world.goal("translate the data", ...until)).cache.learned).toBe(0);
    world.put({ "other.txt": "unrelated\n" });
    const replayed = await world.goal("summarise the data", ...until);
    expect(replayed.cache.learned).toBe(1);

    await world.goal("apply", replayed.id);
    await world.goal("undo", replayed.id);
    expect((await world.goal("summarise the data", ...until)).cache).toEqual(NO_HITS);
    world.put({ "data.txt": "two\n" });
    world.scripts.worker = inEveryConversation(call("search", { pattern: "two" }), write("out.txt", "summary\n"));
    expect((await world.goal("summarise the data", ...until)).cache).toEqual(NO_HITS);

    // A search could find something in any new file.
    world.put({ "more.txt": "two\n" });
    expect((await world.goal("summarise the data", ...until)).cache).toEqual(NO_HITS);
  });

  test("replays neither an approved call nor the user's own command", { tags: "slow" }, async () => {
    const until = ["--until", "test -f a.txt"];
    const settings = { permissions: { ask: ["run_command(touch *)"] } };
    const world = await createWorld({ worker: inEveryConversation(shell("touch a.txt")), settings });
    await world.goal("approve", (await world.goal("make the file", ...until)).approvals[0].id);
    expectDone(await world.goal("wait", 1));

    expect(await world.goal("make the file", ...until)).toMatchObject({ reason: "approval", cache: { learned: 0 } });
    for (const _ of [1, 2])
      expect(await world.goal("make it", "--run", "touch a.txt", ...until)).toMatchObject({
        attempts: 1,
        cache: NO_HITS,
      });
  });
});
