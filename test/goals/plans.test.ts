import { describe, expect, test } from "vitest";
import { killDaemon, runSql } from "../support/daemon.ts";
import { expectOutputs } from "../support/output.ts";
import { edit, inEveryConversation, shell, write } from "../support/projects.ts";
import { put } from "../support/scratch.ts";
import { call, calls, createDaemonWorld, createWorld, expectDone, hang, httpError, say } from "../support/world.ts";

const step = (id, more) => ({ id, title: `Step ${id}`, instructions: `JOB-${id}.`, depends_on: [], ...more });
const plan = (...subtasks) => call("submit_plan", { subtasks });
const jobOf = ({ text }) => /JOB-(\w+)/.exec(text)?.[1];
const statuses = ({ subtasks }) => subtasks.map(({ status }) => status);
const ALWAYS = ["--plan", "always"];

describe("a plan", () => {
  test("runs ready subtasks side by side in clean contexts, and hands reports down", async () => {
    const planner = [
      plan(),
      plan(step("a", { depends_on: ["a"] })),
      calls(
        plan(step("a"), step("a")),
        plan(step("a", { depends_on: ["z"] })),
        plan(step("a", { team: "wizards" })),
        plan(...Array.from({ length: 31 }, (_, id) => step(id))),
      ),
      plan(step("a"), step("b"), step("c", { depends_on: ["a", "b"] })),
    ];
    const world = await createWorld({ planner, worker: [] });
    world.scripts.worker = async (request) => {
      const job = jobOf(request);
      // Neither of the first two is answered until both have asked.
      await Promise.all(
        ["a", "b"].map((id) =>
          world.model.nextRequest((other) => other.tools.includes("write_file") && jobOf(other) === id),
        ),
      );
      return [shell(job === "c" ? "cat a b > c" : `echo ${job} > ${job}`), say(`Report of ${job}.`)][request.turn];
    };

    const goal = await world.goal("make three files", ...ALWAYS, "--until", "test -s c");

    expect(goal).toMatchObject({ status: "done", evidence: "proven", attempts: 3 });
    expect(world.fileOf(goal, "c")).toBe("a\nb\n");
    expect(world.plannerRequests().at(-1).results).toEqual([
      expect.stringContaining("empty"),
      expect.stringContaining("cycle"),
      expect.stringContaining('two subtasks have the id "a"'),
      expect.stringContaining('"z", which is unknown'),
      expect.stringContaining('no team "wizards"; the teams are coder'),
      expect.stringContaining("the limit is 30"),
    ]);
    const requests = world.workerRequests().filter(({ tools }) => tools.length);
    expect(requests.every(({ text }) => text.match(/JOB-/g).length === 1)).toBe(true);
    expect(requests.at(-1).text).toMatch(/Step a: Report of a\.\nStep b: Report of b\./);
    expect((await world.raw(["show", 1])).out).toMatch(
      /✓ a Step a.*\n.*✓ b .*\n.*└ ✓ c Step c \(coder, done, after a, b\)/,
    );
  });

  test("cannot run a forbidden command as a check, and needs no change where a check is met already", {
    tags: "slow",
  }, async () => {
    const planner = [
      plan(step("a", { check: "rm README.md" })),
      plan(step("a"), step("b", { depends_on: ["a"], check: "test -f a" })),
    ];
    const worker = (request) => (jobOf(request) === "a" && !request.turn ? write("a", "x") : say("Done."));
    const world = await createWorld({ settings: { permissions: { deny: ["run_command(rm *)"] } }, planner, worker });

    expect(await world.goal("make a file", ...ALWAYS)).toMatchObject({ status: "done", attempts: 2 });
    expect(world.plannerRequests()[1].results[0]).toContain("may not run");
  });

  test("shows every question that its subtasks ask, and the work that is merged", { tags: "slow" }, async () => {
    const worker = (request) =>
      jobOf(request) === "c" ? [write("c", "x")][request.turn] : call("ask_user", { question: `${jobOf(request)}?` });
    const world = await createWorld({ planner: [plan(step("a"), step("b"), step("c"))], worker });

    const goal = await world.goal("make a file", ...ALWAYS);

    expect(goal.message).toMatch(/^It asks: [ab]\?\nIt asks: [ab]\?\nAnswer with/);
    expect(goal.changed).toBe(true);
  });

  test("redoes a subtask that conflicts with another or breaks its check, on the merged files", {
    tags: "slow",
  }, async () => {
    const worker = (request) => [shell(`echo ${jobOf(request)} >> list`)][request.turn];
    const world = await createWorld({ files: { list: "start\n" }, planner: [plan(step("a"), step("b"))], worker });

    const goal = await world.goal("extend the list", ...ALWAYS);

    expect(world.fileOf(goal, "list").split("\n").sort()).toEqual(["", "a", "b", "start"]);
    expect(goal.attempts).toBe(3);

    // These merge cleanly, but whichever comes second breaks the check.
    const check = "test $(cat ./*.port | sort | uniq -d | wc -l) = 0 && test -f";
    world.scripts.planner = [plan(step("a", { check: `${check} a.port` }), step("b", { check: `${check} b.port` }))];
    world.scripts.worker = (request) =>
      [write(`${jobOf(request)}.port`, request.text.includes("Together with the others") ? "81\n" : "80\n")][
        request.turn
      ];

    const ports = await world.goal("choose two ports", ...ALWAYS);

    expect(["a", "b"].map((id) => world.fileOf(ports, `${id}.port`)).sort()).toEqual(["80\n", "81\n"]);
  });

  test("that is to be reviewed is never skipped, and a retry asks the planner again", { tags: "slow" }, async () => {
    const world = await createWorld({ planner: () => say("Just do it."), worker: [] });

    expect(await world.goal("make a file", "--plan", "review")).toMatchObject({ status: "failed", reason: "error" });

    world.scripts.planner = [plan(step("a"), step("b"))];
    await world.goal("retry", 1);
    expect((await world.goal("wait", 1)).reason).toBe("plan_review");
    expect(world.workerRequests()).toEqual([]);
  });

  test("keeps what is finished when a subtask fails its own check, and a retry does only the rest", {
    tags: "slow",
  }, async () => {
    const planner = [plan(step("a"), step("b", { check: "grep -q good b" }), step("c", { depends_on: ["b"] }))];
    const worker = (content) => (request) => [write(jobOf(request), content)][request.turn];
    const world = await createWorld({ planner, worker: worker("bad") });

    const failed = await world.goal("make three files", ...ALWAYS, "--attempts", 1);
    expect([failed.status, statuses(failed)]).toEqual(["failed", ["done", "failed", "queued"]]);
    expect(failed.message).toMatch(/1 of 3 subtasks.*\nStep b: .*grep -q good b/);
    expect((await world.raw(["diff", 1, "--stat"])).out).toMatch(/^ a \|.*\n 1 file/);

    world.scripts.worker = worker("good");
    await world.goal("retry", 1);
    const goal = await world.goal("wait", 1);
    expect(["a", "b", "c"].map((file) => world.fileOf(goal, file))).toEqual(["bad", "good", "good"]);
  });

  test("whose merged whole is rejected goes on as one attempt, and parallel calls stay under the cap", {
    tags: "slow",
  }, async () => {
    const worker = (request) => [write(jobOf(request) ?? "rest", "x")][request.turn];
    const world = await createWorld({ planner: () => plan(step("a"), step("b")), worker });

    expect(world.filesOf(await world.goal("make them", ...ALWAYS, "--until", "test -f rest"))).toEqual(
      expect.arrayContaining(["a", "b", "rest"]),
    );
    expect(await world.goal("make them", ...ALWAYS, "--max-steps", 2)).toMatchObject({
      reason: "budget",
      usage: { modelCalls: 2 },
    });
  });

  test("can wait for review, be sent back, and be approved", async () => {
    const world = await createWorld({
      planner: [plan(step("a")), plan(step("b"))],
      worker: (request) => [write(jobOf(request), "x")][request.turn],
    });

    const { code, out } = await world.raw(["make a file", "--plan", "review"]);
    expect([code, out]).toEqual([3, expect.stringMatching(/plan review[\s\S]*JOB-a[\s\S]*goal approve 1/)]);

    await world.goal("deny", 1, "Call it b");
    expect((await world.goal("wait", 1)).reason).toBe("plan_review");
    expect([world.plannerRequests()[1].text.includes("Call it b"), world.workerRequests()]).toEqual([true, []]);

    await world.goal("approve", 2);
    expect(world.filesOf(await world.goal("wait", 1))).toContain("b");
  });
});

describe("work that is stuck", () => {
  const UNTIL = ["--until", "test -f a", "--attempts", 9];

  test("gets a stronger model, then new instructions, then asks the user", { tags: "slow" }, async () => {
    const worker = ({ text, turn }) => (text.includes("Use touch") && !turn ? shell("touch a") : say("Done."));
    const world = await createWorld({
      settings: { strongerModel: "openai-chat/strong" },
      planner: [plan(step("new"))],
      worker,
    });

    expect(await world.goal("make a file", ...UNTIL)).toMatchObject({
      status: "blocked",
      reason: "no_progress",
      attempts: 4,
    });
    expect(world.workerRequests().map((request) => [request.body.model, jobOf(request)])).toEqual([
      ["scripted", undefined],
      ["scripted", undefined],
      ["strong", undefined],
      ["strong", "new"],
    ]);

    expect(await world.goal("stats")).toMatchObject({ failed: 1, blocked: 0, successRate: 0 });

    await world.goal("answer", 1, "Use touch");
    expectDone(await world.goal("wait", 1));
    expect(await world.goal("stats")).toMatchObject({ goals: 1, successRate: 1 });
  });

  test("is split when the planner says so", { tags: "slow" }, async () => {
    const worker = (request) => (jobOf(request) && !request.turn ? write(jobOf(request), "x") : say("Done."));
    const world = await createWorld({ planner: [plan(step("a"), step("b"))], worker });

    expect(statuses(await world.goal("make a file", ...UNTIL))).toEqual(["done", "done"]);
  });
});

describe("teams", () => {
  test("a question goes to one that only reads, and ends with its reviewed answer", async () => {
    const reviewer = [call("submit_review", { approved: false, feedback: "Say more." })];
    const world = await createWorld({
      settings: { checks: { test: "no-such-runner" } },
      reviewer,
      worker: [write("a", "x"), say("Short."), say("It is a sample.")],
    });

    const goal = await world.goal("summarise the Markdown files here");

    expect(goal).toMatchObject({
      status: "done",
      answer: "It is a sample.",
      branch: null,
      evidence: null,
      changed: false,
    });
    expect(world.workerRequests()[0].tools).toEqual([
      "read_file",
      "list_files",
      "search",
      "run_command",
      "fetch_url",
      "load_skill",
      "ask_user",
    ]);
    expect((await world.raw(["show", 1])).out).toContain("It is a sample.");
  });

  test("are chosen by name, or by tags and record, and bring their role, tools and model", async () => {
    const team = (role) => `---\ntags: [sql]\ntools: [write_file]\nmodel: openai-chat/${role}\n---\nYou are ${role}.\n`;
    const worker = ({ text, turn }) => (text.includes("You are able") && !turn ? write("a", "x") : say("Done."));
    const world = await createWorld({ files: { ".goal/teams/second.md": team("able") }, worker });
    put(world.state, { "teams/first.md": team("idle") });

    expect(await world.goal("make a file", "--tag", "sql")).toMatchObject({ status: "done", attempts: 3 });
    expect(await world.goal("make a file", "--tag", "sql")).toMatchObject({ status: "done", attempts: 1 });
    expect(world.workerRequests().at(-1)).toMatchObject({ tools: ["write_file"], body: { model: "able" } });
    expect((await world.raw(["teams"])).out).toMatch(/first +sql +0 of 2\nsecond +sql +2 of 2/);
    expect((await world.goal("make a file", "--team", "frist")).error).toContain('Did you mean "first"');
  });

  test("one that is deleted while its goal waits hands over to another", { tags: "slow" }, async () => {
    const files = { ".goal/teams/baker.md": "---\ndescription: Bakes\ntags: [bread]\nwhen: [bake]\n---\nYou bake.\n" };
    const world = await createWorld({ files, worker: [call("ask_user", { question: "Rye?" }), write("loaf", "rye")] });
    expect(await world.goal("bake a loaf")).toMatchObject({ reason: "question", team: "baker" });

    world.git("rm", "-r", ".goal");
    await world.goal("answer", 1, "Yes.");

    expect(await world.goal("wait", 1)).toMatchObject({ status: "done", team: "coder" });
  });

  test("a read-only one that is deleted hands nothing to a team that writes", { tags: "slow" }, async () => {
    const readOnly = (tag) => `---\ntags: [${tag}]\nwhen: [${tag}]\nreadOnly: true\n---\nYou only look.\n`;
    // The second stands in for a shipped team that writes.
    const files = { ".goal/teams/taster.md": readOnly("taste"), ".goal/teams/writer.md": readOnly("docs") };
    const world = await createWorld({ files, worker: () => call("ask_user", { question: "Which?" }) });
    expect(await world.goal("taste a loaf")).toMatchObject({ reason: "question", team: "taster" });
    expect(await world.goal("look it over", "--team", "writer")).toMatchObject({ reason: "question", team: "writer" });
    await world.goal("cron", "add", "@yearly", "look it over", "--team", "writer");

    world.git("rm", "-r", ".goal");
    await expectOutputs(world, [
      [["answer", 1, "Rye."], 2, "The read-only team taster"],
      [["retry", 2], 2, "The read-only team writer"],
      [["cron", "run", 1], 2, "The read-only team writer"],
    ]);

    world.put(files);
    await world.goal("answer", 1, "Rye.");
    expect((await world.goal("wait", 1)).team).toBe("taster");
  });

  test("a sub-agent has a clean context, its parent's files and rules, and a bounded depth", async () => {
    const delegate = (task) => call("delegate", { team: "coder", task });
    const scripts = {
      top: [calls(say("PRIVATE"), delegate("JOB-one"))],
      one: [write("a", "x"), delegate("JOB-two"), say("One is done.")],
      two: [calls(delegate("deeper"), shell("tee b < a"))],
    };
    const worker = (request) => scripts[/Your task\n.*\nJOB-(\w+)/.exec(request.text)?.[1] ?? "top"][request.turn];
    const world = await createWorld({ settings: { permissions: { ask: ["run_command(tee *)"] } }, worker });

    expect((await world.goal("make two files")).reason).toBe("approval");
    await world.goal("approve", 1);

    expect(world.fileOf(await world.goal("wait", 1), "b")).toBe("x");
    const [top, deepest] = [world.workerRequests().at(-1), world.workerRequests().at(-3)];
    expect(top.results).toEqual(["One is done."]);
    expect([deepest.results[0], deepest.text.includes("PRIVATE")]).toEqual([expect.stringContaining("no tool"), false]);
  });

  test("a sub-agent's edit is made once, though a crash parts its checkpoint from its parent's", {
    tags: "slow",
  }, async () => {
    const helper = [edit("list", "one", "one two"), hang()];
    const top = [write("list", "one"), call("delegate", { team: "coder", task: "JOB-help" })];
    const world = await createDaemonWorld({
      worker: ({ text, turn }) => (text.includes("Your task") ? helper : top)[turn],
    });
    await world.goal("make a list", "-d");
    await world.model.nextRequest(({ text, turn }) => text.includes("Your task") && turn === 1);

    await killDaemon(world);
    runSql(world, "DELETE FROM checkpoints WHERE key LIKE '%worker-1/%' AND value LIKE '%Edited list%'");
    helper.pop();

    expect(world.fileOf(await world.goal("wait", 1), "list")).toBe("one two");
  });

  test("a provider's fault in a sub-agent is the goal's", async () => {
    const world = await createWorld({
      worker: [call("delegate", { team: "coder", task: "Help." }), httpError(401, "authentication_error")],
    });

    expect((await world.goal("make a file")).reason).toBe("credentials");
  });

  test("one that reads cannot be given a check to meet", async () => {
    const world = await createWorld({ worker: inEveryConversation() });

    expect((await world.run(["look at it", "--team", "researcher", "--until", "false"])).code).toBe(2);
  });
});
