import { describe, expect, test } from "vitest";
import { edit, everyTime, RIGHT, shell, typeScriptProject, WRONG, write } from "./support/projects.ts";
import { call, expectDone, say, world } from "./support/world.ts";

const NO_HITS = { exact: 0, pattern: 0, learned: 0 };

describe("the exact layer", () => {
  test("answers a repeated goal, runs its tools again, and misses once a file differs", async () => {
    const worker = everyTime(shell("cp source.txt copy.txt"));
    const w = await world({ files: { "source.txt": "one\n" }, worker });
    const first = await w.goal("copy it");
    await w.goal("daemon", "restart");

    const again = await w.goal("copy it");
    expect([again.cache.exact, again.usage.modelCalls, w.fileOf(again, "copy.txt")]).toEqual([3, 0, "one\n"]);
    expect((await w.raw(["show", again.id])).out).toContain("no model calls · 3 cached replies");
    expect((await w.goal("cache")).exact).toMatchObject({
      entries: 3,
      lookups: 6,
      hits: 3,
      rejected: 0,
      savedCostUsd: null,
      savedTokens: first.usage.inputTokens + first.usage.outputTokens,
    });

    expect((await w.goal("copy it", "--no-cache")).cache).toEqual(NO_HITS);
    expect((await w.goal("copy it", "--model", "openai-chat/other")).cache).toEqual(NO_HITS);
    w.put({ "source.txt": "two\n" });
    expect((await w.goal("copy it")).cache).toEqual(NO_HITS);

    expect((await w.run(["cache", "clear", "exakt"])).code).toBe(2);
    expect(await w.goal("cache", "clear", "exact")).toEqual({ cleared: 9 });
    expect((await w.goal("copy it")).cache).toEqual(NO_HITS);
  });

  test("never serves a rejected attempt's replies, even from a goal that was then done", async () => {
    const w = await world({ worker: [say("Nothing to do."), write("a.txt", "a\n")] });
    expect((await w.goal("write a file", "--no-memory")).attempts).toBe(2);

    w.scripts.worker = everyTime(write("a.txt", "a\n"));
    const again = await w.goal("write a file", "--no-memory");

    expect([again.status, again.attempts]).toEqual(["done", 1]);
  });

  test("makes one call for identical requests in flight", async () => {
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const w = await world({ worker: (request) => held.then(() => everyTime(write("a.txt", "a\n"))(request)) });
    for (const id of [1, 2]) {
      await w.goal("write a file", "--detach");
      await w.logged(id, /Attempt 1 started/);
    }
    await w.model.nextRequest();
    release();

    for (const id of [1, 2]) expectDone(await w.goal("wait", id));
    expect(w.workerRequests().filter(({ turn }) => turn === 0)).toHaveLength(1);
  });

  test("forgets what has expired, and what does not fit", async () => {
    const large = (letter) => everyTime(write("a.txt", letter.repeat(600_000)));
    const w = await world({ worker: large("a"), settings: { cache: { megabytes: 1 } } });
    await w.goal("write many a", "--until", "test -s a.txt");
    w.scripts.worker = large("b");
    await w.goal("write many b", "--until", "test -s a.txt");
    expect((await w.goal("cache")).exact.bytes).toBeLessThan(1e6);

    w.configure({ cache: { lifetime: "1ms" } });
    expect((await w.goal("write many b", "--until", "test -s a.txt")).cache).toEqual(NO_HITS);
  });
});

describe("the pattern layer", () => {
  const plan = (path) =>
    call("submit_plan", { subtasks: [{ id: "a", title: `Mend ${path}`, instructions: `Mend ${path}.` }] });
  const worker = ({ turn, text }) => (turn ? undefined : write(/Mend (\w\.txt)\./.exec(text)[1], "ok\n"));

  test("reuses the plan of a rewording, shows it to a related goal, and drops it when it fails", async () => {
    const files = { "a.txt": "bug\n", "b.txt": "bug\n" };
    const w = await world({ files, worker, planner: [plan("a.txt"), plan("b.txt"), plan("a.txt")] });
    const planned = (text, ...more) => w.goal(text, "--plan", "always", ...more);
    await planned("fix the bug in a.txt");

    const reworded = await planned("Please fix the issue in a.txt.");
    expect([reworded.status, reworded.cache.pattern, w.plannerRequests().length]).toEqual(["done", 1, 1]);

    const related = await planned("fix the bug in b.txt");
    expect([related.cache.pattern, w.fileOf(related, "a.txt")]).toEqual([0, "bug\n"]);
    expect(w.plannerRequests()[1].text).toMatch(/A worked example[\s\S]*Mend a\.txt/);

    w.scripts.worker = () => say("Done.");
    expect((await planned("fix the problem in a.txt", "--attempts", 1)).status).toBe("failed");
    w.scripts.worker = worker;
    expect((await planned("fix the problem in a.txt")).cache.pattern).toBe(0);
    expect((await w.goal("cache")).pattern).toMatchObject({ hits: 2, rejected: 1 });
  });
});

describe("the learned layer", () => {
  test("replays a proven fix on another branch, until a touched file differs or the result is discarded", async () => {
    const w = await world({ ...typeScriptProject(), worker: everyTime(edit("src/port.ts", '"80"', "80")) });
    await w.goal("fix type errors");
    w.git("switch", "--quiet", "--create", "other");
    w.put({ "src/host.ts": "export const host = 1;\n" });
    await w.goal("gc");

    const replayed = await w.goal("make the typecheck pass");
    expect(replayed).toMatchObject({
      evidence: "proven",
      attempts: 0,
      usage: { modelCalls: 0 },
      cache: { learned: 1 },
    });
    expect(replayed.receipt.notes).toEqual(["Replayed from goal 1, and validated again."]);
    expect([w.fileOf(replayed, "src/port.ts"), w.filesOf(replayed)]).toEqual([
      RIGHT,
      expect.arrayContaining(["src/host.ts"]),
    ]);

    // The same findings in a file that has more in it now.
    w.put({ "src/port.ts": `${WRONG}export const more = 1;\n` });
    const longer = await w.goal("fix type errors");
    expect([longer.cache, w.fileOf(longer, "src/port.ts")]).toEqual([NO_HITS, `${RIGHT}export const more = 1;\n`]);

    // The first goal's replies would make the discarded change again.
    w.git("checkout", "--quiet", "--force", "main");
    w.git("clean", "--quiet", "--force");
    await w.goal("discard", replayed.id);
    expect((await w.goal("fix type errors")).cache).toEqual(NO_HITS);
  });

  test("drops a replay that fails, and goes on to the model", async () => {
    const until = ["--until", "cmp -s answer.txt expected.txt"];
    const w = await world({ files: { "expected.txt": "one\n" }, worker: everyTime(write("answer.txt", "one\n")) });
    await w.goal("write the answer", ...until);
    w.put({ "expected.txt": "two\n" });
    w.scripts.worker = everyTime(write("answer.txt", "two\n"));

    const { out, err } = await w.raw(["write the answer", ...until]);

    expect(err).toMatch(/Replaying the change of goal 1[\s\S]*The replay was dropped/);
    expect(out).toMatch(/done, proven[\s\S]*1 attempt · 3 model calls/);
    expect((await w.goal("cache")).learned).toMatchObject({ entries: 1, hits: 1, rejected: 1, savedTokens: 0 });
  });

  test("is not fooled by a check that says less than the goal", async () => {
    const until = ["--until", "test -s out.txt"];
    const worker = everyTime(call("read_file", { path: "data.txt" }), write("out.txt", "summary\n"));
    const w = await world({ files: { "data.txt": "one\n" }, worker });
    await w.goal("summarise the data", ...until);

    expect((await w.goal("translate the data", ...until)).cache.learned).toBe(0);
    w.put({ "other.txt": "unrelated\n" });
    const replayed = await w.goal("summarise the data", ...until);
    expect(replayed.cache.learned).toBe(1);

    await w.goal("apply", replayed.id);
    await w.goal("undo", replayed.id);
    expect((await w.goal("summarise the data", ...until)).cache).toEqual(NO_HITS);
    w.put({ "data.txt": "two\n" });
    w.scripts.worker = everyTime(call("search", { pattern: "two" }), write("out.txt", "summary\n"));
    expect((await w.goal("summarise the data", ...until)).cache).toEqual(NO_HITS);

    // A search could find something in any new file.
    w.put({ "more.txt": "two\n" });
    expect((await w.goal("summarise the data", ...until)).cache).toEqual(NO_HITS);
  });

  test("replays neither an approved call nor the user's own command", async () => {
    const until = ["--until", "test -f a.txt"];
    const settings = { permissions: { ask: ["run_command(touch *)"] } };
    const w = await world({ worker: everyTime(shell("touch a.txt")), settings });
    await w.goal("approve", (await w.goal("make the file", ...until)).approvals[0].id);
    expectDone(await w.goal("wait", 1));

    expect(await w.goal("make the file", ...until)).toMatchObject({ reason: "approval", cache: { learned: 0 } });
    for (const _ of [1, 2])
      expect(await w.goal("make it", "--run", "touch a.txt", ...until)).toMatchObject({ attempts: 1, cache: NO_HITS });
  });
});
