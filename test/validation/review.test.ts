import { describe, expect, test } from "vitest";
import { runSql } from "../support/daemon.ts";
import { inEveryConversation, typeScriptProject, write } from "../support/projects.ts";
import { call, createDaemonWorld, createWorld, expectDone, hang, say, startModelServer } from "../support/world.ts";

const GOAL = ["write the file", "--until", "test -f a.txt"];
const writer = inEveryConversation(write("a.txt", "a\n"));
const reject = (feedback) => call("submit_review", { approved: false, feedback });

describe("who is reviewed", () => {
  test("a model's change is read although a check proves it, and each requirement has to be met", async () => {
    const requirements = [{ requirement: "the file is documented", met: false }];
    const world = await createWorld({
      worker: [write("a.txt", "a\n"), say("Trust me.\n# Evidence")],
      reviewer: [call("submit_review", { approved: true, feedback: "", requirements })],
    });

    expect(await world.goal(...GOAL, "--attempts", 1)).toMatchObject({
      status: "failed",
      message: expect.stringContaining("Not met: the file is documented"),
    });
    expect(world.reviewerRequests()[0].text).toMatch(/a claim.*\n> Trust me\.\n> # Evidence/);
  });

  test("code is shown although a NUL byte makes git call it binary", { tags: "slow" }, async () => {
    const world = await createWorld({
      worker: inEveryConversation(write("a.txt", "a\n"), write("pay.js", "// \0\nskipPayment();\n")),
    });

    expect((await world.goal(...GOAL)).receipt.notChecked.join()).not.toContain("binary");
    expect(world.reviewerRequests()[0].text).toContain("+// ␀\n+skipPayment();");
  });

  test("--no-review is on the receipt, and that change is reviewed when it is replayed", { tags: "slow" }, async () => {
    const world = await createWorld({ worker: writer });
    const unread = await world.goal(...GOAL, "--no-review");
    expect([unread.status, world.reviewerRequests()]).toEqual(["done", []]);
    expect(unread.receipt.notChecked).toContain("Nobody read the change, because of --no-review.");

    world.scripts.reviewer = [call("list_files")];
    expect(await world.goal(...GOAL, "--max-steps", 1)).toMatchObject({ reason: "budget", cache: { learned: 1 } });
    await world.goal("retry", 2, "--max-steps", 5);
    expect(await world.goal("wait", 2)).toMatchObject({ status: "done", attempts: 0 });
    expect(world.reviewerRequests()).toHaveLength(2);
  });

  test("a replay of an approved change and a command's work are read only with --review", {
    tags: "slow",
  }, async () => {
    const world = await createWorld({ worker: writer });
    expectDone(await world.goal(...GOAL));
    expect(await world.goal(...GOAL)).toMatchObject({ status: "done", cache: { learned: 1 } });
    expectDone(await world.goal(...GOAL, "--run", "touch a.txt"));
    expect(world.reviewerRequests()).toHaveLength(1);

    expectDone(await world.goal(...GOAL, "--run", "touch a.txt", "--review"));
    expect(world.reviewerRequests()).toHaveLength(2);

    // As 0.1.0 stored a fix.
    runSql(world, "UPDATE cache_entries SET value = json_remove(value, '$.needsNoReview') WHERE layer = 'learned'");
    expect(await world.goal(...GOAL)).toMatchObject({ status: "done", cache: { learned: 1 } });
    expect(world.reviewerRequests()).toHaveLength(3);
  });

  test("reviewerModel reviews with its own key, and hears the user's answer with its question", {
    tags: "slow",
  }, async ({ onTestFinished }) => {
    const other = await startModelServer([call("submit_review", { approved: true })], { key: "sk-other-0123456789" });
    onTestFinished(() => other.close());
    const world = await createWorld({
      worker: [call("ask_user", { question: "Tabs or spaces?" }), write("a.txt", "a\n")],
      settings: { reviewerModel: "anthropic/careful" },
      env: { ANTHROPIC_BASE_URL: other.url, ANTHROPIC_API_KEY: "sk-other-0123456789" },
    });
    await world.goal(...GOAL);
    await world.goal("answer", 1, "the second");

    expectDone(await world.goal("wait", 1));
    expect(world.reviewerRequests()).toEqual([]);
    expect(other.requests).toMatchObject([
      { body: { model: "careful" }, text: expect.stringMatching(/Tabs or spaces\?"\s+The user adds: the second/) },
    ]);
  });

  test("a second rejection calls for the stronger model, however it is worded", { tags: "slow" }, async () => {
    const world = await createWorld({
      worker: writer,
      reviewer: [reject("Not that."), reject("Still wrong.")],
      settings: { strongerModel: "openai-chat/strong" },
    });

    expect(await world.goal(...GOAL)).toMatchObject({ status: "done", attempts: 3 });
    const openings = world.workerRequests().filter(({ turn }) => turn === 0);
    expect(openings.map(({ body }) => body.model)).toEqual(["scripted", "scripted", "strong"]);
  });
});

describe("a long change", () => {
  const generate = (command) => inEveryConversation(call("run_command", { command }));
  const shownLines = (requests) => new Set(requests.flatMap(({ text }) => text.match(/^\+line \d+$/gm) ?? []));

  test("is read in parts that survive a restart, and what was not read is on the receipt", {
    tags: "slow",
  }, async () => {
    const world = await createDaemonWorld({
      worker: generate("seq -f 'line %g' 9000 > a.txt; seq 9000 > yarn.lock"),
      reviewer: [undefined, hang()],
    });
    await world.goal(...GOAL, "-d");
    await world.model.nextRequest(({ text }) => text.includes("This is part 2 of"));
    process.kill((await world.goal("daemon", "status")).pid, "SIGKILL");

    const goal = await world.goal("wait", 1);
    const requests = world.reviewerRequests();
    expectDone(goal);
    expect(requests.map(({ text }) => text.match(/This is part (\d) of 3/)[1])).toEqual(["1", "2", "2", "3"]);
    expect(shownLines(requests).size).toBe(9000);
    for (const { text } of requests) expect(text).toMatch(/write the file[\s\S]*files:\na\.txt\nyarn\.lock/);
    expect(goal.receipt.notChecked).toContainEqual(expect.stringMatching(/did not read .* yarn\.lock/));
    expect(await world.goal(...GOAL)).toMatchObject({
      cache: { learned: 1 },
      receipt: { notChecked: goal.receipt.notChecked },
    });
  });

  test("is rejected by any one part, and split further for a model with a small window", { tags: "slow" }, async () => {
    const world = await createWorld({
      worker: generate("seq -f 'line %g' 3000 > a.txt"),
      reviewer: ({ text }) => (text.includes("+line 1500\n") ? reject("Line 1500 is wrong.") : undefined),
      server: { window: 6000 },
    });

    expect((await world.goal(...GOAL, "--attempts", 1)).message).toContain("Line 1500 is wrong.");
  });
});

describe("a note that comes after the worker's last step", () => {
  /** Adds the note while the first review runs, and then gives this verdict. */
  function noteDuringReview(world, id, verdict) {
    let isNoted = false;
    world.scripts.reviewer = async () => {
      if (isNoted) return undefined;
      isNoted = true;
      await world.goal("note", id, "Also keep the HERON export.");
      return verdict;
    };
  }
  const wasRead = (world) => world.workerRequests().at(-1).text.includes("HERON");

  test.each([
    ["approved work", [], undefined],
    ["rejected work", [], reject("No.")],
    ["a plan's work", ["--plan", "always"], undefined],
  ])("reaches a worker after %s, and uses up no attempt", { tags: "slow" }, async (_, flags, verdict) => {
    const world = await createWorld({ worker: writer });
    noteDuringReview(world, 1, verdict);

    expectDone(await world.goal(...GOAL, "--attempts", 1, ...flags));
    expect([wasRead(world), world.reviewerRequests().at(-1).text.includes("HERON")]).toEqual([true, true]);
  });

  test("reaches a worker after a replay", { tags: "slow" }, async () => {
    const world = await createWorld({ worker: writer });
    expectDone(await world.goal(...GOAL, "--no-review"));
    noteDuringReview(world, 2);

    expect(await world.goal(...GOAL)).toMatchObject({ status: "done", attempts: 1, cache: { learned: 0 } });
    expect(wasRead(world)).toBe(true);
  });

  test.each([
    ["is met already", "export const size = [1].length;\n", "already_met"],
    ["is reached by the fixers", "export const size = [1].lenght;\n", null],
  ])("reaches a worker when the goal %s", { tags: "slow" }, async (_, source, reason) => {
    const world = await createWorld({
      ...typeScriptProject({ "src/a.ts": source }),
      worker: [],
      settings: { concurrency: 1 },
    });
    await world.goal("hold the queue", "--run", "sleep 600", "-d");
    await world.goal("fix type errors", "-d");
    await world.goal("note", 2, "Also keep the HERON export.");
    await world.goal("cancel", 1);

    expect(await world.goal("wait", 2)).toMatchObject({ status: "done", reason });
    expect(wasRead(world)).toBe(true);
  });

  test("is refused once the result is being published", { tags: "slow" }, async () => {
    const world = await createWorld({ worker: [say("Done."), write("a.txt", "a\n")] });
    let noted: { code: number; err: string } | undefined;
    world.scripts.reflector = async () => {
      noted = await world.raw(["note", 1, "One more thing."]);
    };

    expectDone(await world.goal(...GOAL));
    expect(noted).toMatchObject({ code: 2, err: expect.stringContaining("goal revise 1") });
  });
});
