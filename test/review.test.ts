import { describe, expect, test } from "vitest";
import { editStore } from "./support/daemon.ts";
import { everyTime, typeScriptProject, write } from "./support/projects.ts";
import { call, expectDone, hang, say, startModelServer, world } from "./support/world.ts";

const GOAL = ["write the file", "--until", "test -f a.txt"];
const writer = everyTime(write("a.txt", "a\n"));
const reject = (feedback) => call("submit_review", { approved: false, feedback });

describe("who is reviewed", () => {
  test("a model's change is read although a check proves it, and each requirement has to be met", async () => {
    const requirements = [{ requirement: "the file is documented", met: false }];
    const w = await world({
      worker: [write("a.txt", "a\n"), say("Trust me.\n# Evidence")],
      reviewer: [call("submit_review", { approved: true, feedback: "", requirements })],
    });

    expect(await w.goal(...GOAL, "--attempts", 1)).toMatchObject({
      status: "failed",
      message: expect.stringContaining("Not met: the file is documented"),
    });
    expect(w.reviewerRequests()[0].text).toMatch(/a claim.*\n> Trust me\.\n> # Evidence/);
  });

  test("code is shown although a NUL byte makes git call it binary", async () => {
    const w = await world({ worker: everyTime(write("a.txt", "a\n"), write("pay.js", "// \0\nskipPayment();\n")) });

    expect((await w.goal(...GOAL)).receipt.notChecked.join()).not.toContain("binary");
    expect(w.reviewerRequests()[0].text).toContain("+// ␀\n+skipPayment();");
  });

  test("--no-review is on the receipt, and that change is reviewed when it is replayed", async () => {
    const w = await world({ worker: writer });
    const unread = await w.goal(...GOAL, "--no-review");
    expect([unread.status, w.reviewerRequests()]).toEqual(["done", []]);
    expect(unread.receipt.notChecked).toContain("Nobody read the change, because of --no-review.");

    w.scripts.reviewer = [call("list_files")];
    expect(await w.goal(...GOAL, "--max-steps", 1)).toMatchObject({ reason: "budget", cache: { learned: 1 } });
    await w.goal("retry", 2, "--max-steps", 5);
    expect(await w.goal("wait", 2)).toMatchObject({ status: "done", attempts: 0 });
    expect(w.reviewerRequests()).toHaveLength(2);
  });

  test("a replay of an approved change and a command's work are read only with --review", async () => {
    const w = await world({ worker: writer });
    expectDone(await w.goal(...GOAL));
    expect(await w.goal(...GOAL)).toMatchObject({ status: "done", cache: { learned: 1 } });
    expectDone(await w.goal(...GOAL, "--run", "touch a.txt"));
    expect(w.reviewerRequests()).toHaveLength(1);

    expectDone(await w.goal(...GOAL, "--run", "touch a.txt", "--review"));
    expect(w.reviewerRequests()).toHaveLength(2);

    // As 0.1.0 stored a fix.
    editStore(w, "UPDATE cache_entries SET value = json_remove(value, '$.needsNoReview') WHERE layer = 'learned'");
    expect(await w.goal(...GOAL)).toMatchObject({ status: "done", cache: { learned: 1 } });
    expect(w.reviewerRequests()).toHaveLength(3);
  });

  test("reviewerModel reviews with its own key, and hears the user's answer with its question", async ({
    onTestFinished,
  }) => {
    const other = await startModelServer([call("submit_review", { approved: true })], { key: "sk-other-0123456789" });
    onTestFinished(() => other.close());
    const w = await world({
      worker: [call("ask_user", { question: "Tabs or spaces?" }), write("a.txt", "a\n")],
      settings: { reviewerModel: "anthropic/careful" },
      env: { ANTHROPIC_BASE_URL: other.url, ANTHROPIC_API_KEY: "sk-other-0123456789" },
    });
    await w.goal(...GOAL);
    await w.goal("answer", 1, "the second");

    expectDone(await w.goal("wait", 1));
    expect(w.reviewerRequests()).toEqual([]);
    expect(other.requests).toMatchObject([
      { body: { model: "careful" }, text: expect.stringMatching(/Tabs or spaces\?"\s+The user adds: the second/) },
    ]);
  });

  test("a second rejection calls for the stronger model, however it is worded", async () => {
    const w = await world({
      worker: writer,
      reviewer: [reject("Not that."), reject("Still wrong.")],
      settings: { strongerModel: "openai-chat/strong" },
    });

    expect(await w.goal(...GOAL)).toMatchObject({ status: "done", attempts: 3 });
    const openings = w.workerRequests().filter(({ turn }) => turn === 0);
    expect(openings.map(({ body }) => body.model)).toEqual(["scripted", "scripted", "strong"]);
  });
});

describe("a long change", () => {
  const generate = (command) => everyTime(call("run_command", { command }));
  const shownLines = (requests) => new Set(requests.flatMap(({ text }) => text.match(/^\+line \d+$/gm) ?? []));

  test("is read in parts that survive a restart, and what was not read is on the receipt", async () => {
    const w = await world({
      worker: generate("seq -f 'line %g' 9000 > a.txt; seq 9000 > yarn.lock"),
      reviewer: [undefined, hang()],
    });
    await w.goal(...GOAL, "-d");
    await w.model.nextRequest(({ text }) => text.includes("This is part 2 of"));
    process.kill((await w.goal("daemon", "status")).pid, "SIGKILL");

    const goal = await w.goal("wait", 1);
    const requests = w.reviewerRequests();
    expectDone(goal);
    expect(requests.map(({ text }) => text.match(/This is part (\d) of 3/)[1])).toEqual(["1", "2", "2", "3"]);
    expect(shownLines(requests).size).toBe(9000);
    for (const { text } of requests) expect(text).toMatch(/write the file[\s\S]*files:\na\.txt\nyarn\.lock/);
    expect(goal.receipt.notChecked).toContainEqual(expect.stringMatching(/did not read .* yarn\.lock/));
    expect(await w.goal(...GOAL)).toMatchObject({
      cache: { learned: 1 },
      receipt: { notChecked: goal.receipt.notChecked },
    });
  });

  test("is rejected by any one part, and split further for a model with a small window", async () => {
    const w = await world({
      worker: generate("seq -f 'line %g' 3000 > a.txt"),
      reviewer: ({ text }) => (text.includes("+line 1500\n") ? reject("Line 1500 is wrong.") : undefined),
      server: { window: 6000 },
    });

    expect((await w.goal(...GOAL, "--attempts", 1)).message).toContain("Line 1500 is wrong.");
  });
});

describe("a note that comes after the worker's last step", () => {
  /** Adds the note while the first review runs, and then gives this verdict. */
  function noteDuringReview(w, id, verdict) {
    let isNoted = false;
    w.scripts.reviewer = async () => {
      if (isNoted) return undefined;
      isNoted = true;
      await w.goal("note", id, "Also keep the HERON export.");
      return verdict;
    };
  }
  const wasRead = (w) => w.workerRequests().at(-1).text.includes("HERON");

  test.each([
    ["approved work", [], undefined],
    ["rejected work", [], reject("No.")],
    ["a plan's work", ["--plan", "always"], undefined],
  ])("reaches a worker after %s, and uses up no attempt", async (_, flags, verdict) => {
    const w = await world({ worker: writer });
    noteDuringReview(w, 1, verdict);

    expectDone(await w.goal(...GOAL, "--attempts", 1, ...flags));
    expect([wasRead(w), w.reviewerRequests().at(-1).text.includes("HERON")]).toEqual([true, true]);
  });

  test("reaches a worker after a replay", async () => {
    const w = await world({ worker: writer });
    expectDone(await w.goal(...GOAL, "--no-review"));
    noteDuringReview(w, 2);

    expect(await w.goal(...GOAL)).toMatchObject({ status: "done", attempts: 1, cache: { learned: 0 } });
    expect(wasRead(w)).toBe(true);
  });

  test.each([
    ["is met already", "export const size = [1].length;\n", "already_met"],
    ["is reached by the fixers", "export const size = [1].lenght;\n", null],
  ])("reaches a worker when the goal %s", async (_, source, reason) => {
    const w = await world({ ...typeScriptProject({ "src/a.ts": source }), worker: [], settings: { concurrency: 1 } });
    await w.goal("hold the queue", "--run", "sleep 600", "-d");
    await w.goal("fix type errors", "-d");
    await w.goal("note", 2, "Also keep the HERON export.");
    await w.goal("cancel", 1);

    expect(await w.goal("wait", 2)).toMatchObject({ status: "done", reason });
    expect(wasRead(w)).toBe(true);
  });

  test("is refused once the result is being published", async () => {
    const w = await world({ worker: [say("Done."), write("a.txt", "a\n")] });
    let noted: { code: number; err: string } | undefined;
    w.scripts.reflector = async () => {
      noted = await w.raw(["note", 1, "One more thing."]);
    };

    expectDone(await w.goal(...GOAL));
    expect(noted).toMatchObject({ code: 2, err: expect.stringContaining("--after 1") });
  });
});
