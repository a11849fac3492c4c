import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { edit, shell, write } from "../support/projects.ts";
import { call, calls, createDaemonWorld, createWorld, expectDone, KEY, say } from "../support/world.ts";

const UNTIL = ["--until", "test -f a.txt"];

test("a bad call is an observation for the model", async () => {
  const mistakes = [
    [call("raed_file", { path: "a" }), 'Did you mean "read_file"'],
    [call("read_file", { file: "a" }), "path is missing"],
    [call("read_file", '{"path": oops'), "JSON"],
    [call("read_file", { path: "main.js" }), "Did you mean src/main.js"],
    [call("read_file", { path: "src" }), "list_files"],
    [call("read_file", { path: "../home/.gitconfig" }), "outside the project"],
    [call("read_file", { path: "server.pem" }), "off limits"],
    [call("search", { pattern: "hidden" }), "Nothing matches"],
    [call("search", { pattern: "run(" }), "src/main.js:1:run(1);"],
    [edit("src/main.js", "run(2)", "x"), "run(1);"],
    [write(".git/config", "x"), "thrown away"],
    [write("src/main.js/inner", "x"), "ENOTDIR"],
    [shell("ln -s /etc/passwd link; mkfifo pipe"), "exit code 0"],
    [write("link", "x"), "outside the project"],
    [call("read_file", { path: "pipe" }), "not a file"],
    [call("list_files", { path: null }), "src/main.js"],
    [call("list_files", { path: "lib" }), "lib does not exist"],
    [call("list_files", { path: "src/main.js" }), "is not a folder"],
    [shell("mkdir -p node_modules/dep; seq 900 > node_modules/long; truncate -s 41M node_modules/huge"), "exit code 0"],
    [call("list_files", { path: "node_modules" }), "node_modules/dep/\nnode_modules/huge\nnode_modules/long"],
    [call("read_file", { path: "node_modules/huge" }), "larger than 40 MiB"],
    [call("read_file", { path: "image.png" }), "not a text file"],
    [call("read_file", { path: "empty.txt" }), "The file is empty"],
    [call("read_file", { path: "src/main.js", start_line: 2 }), "That range is empty"],
    [call("read_file", { path: "wide.txt" }), "[… the line goes on]\n[lines 1 to 13 of 20]"],
    [call("search", { pattern: "a", path: "lib" }), "lib does not exist"],
    [call("search", { pattern: "run(?=.1)" }), "Look-around and backreferences are not supported"],
    [call("search", { pattern: "run\nrun" }), "cannot span lines"],
    [call("search", { pattern: "1", path: "node_modules/long" }), "There are more"],
    [edit("src/main.js", "", "x"), "use write_file"],
    [edit("src/main.js", "run", "run"), "nothing would change"],
    [write("src", "x"), "src is not a file"],
    [write("docs/", ""), "names a folder"],
    [call("load_skill", { name: "ship" }), "This project has none"],
    [call("delegate", { team: "codr", task: "Help." }), 'Did you mean "coder"'],
  ];
  const files = {
    "src/main.js": "run(1);\n",
    "server.pem": "hidden\n",
    "image.png": "\0",
    "empty.txt": "",
    "wide.txt": `${"x".repeat(3000)}\n`.repeat(20),
  };
  const world = await createWorld({
    files,
    worker: [calls(...mistakes.map(([reply]) => reply)), shell("rm link pipe; touch a.txt")],
  });

  expectDone(await world.goal("write a file", ...UNTIL));

  expect(world.model.requests[1].results).toEqual(mistakes.map(([, text]) => expect.stringContaining(text)));
});

test("edits and rewrites keep a file's stray bytes, line ends and mode, and refuse UTF-16", async () => {
  const wide = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
  const files = {
    "run.sh": "#!/bin/sh\r\necho 1\r\n",
    "wide.txt": wide("one\r\n"),
    "old.txt": Buffer.from("caf\xe9 1\n", "latin1"),
  };
  const changes = calls(
    write("run.sh", "#!/bin/sh\necho 2\n"),
    edit("wide.txt", "one", "one\ntwo"),
    edit("old.txt", "1", "é→2"),
  );
  const world = await createWorld({ files, worker: [changes] });

  const { branch } = await world.goal("change the files");

  world.put({
    "run.sh": "#!/bin/sh\r\necho 2\r\n",
    "old.txt": Buffer.concat([Buffer.from("caf\xe9 ", "latin1"), Buffer.from("é→2\n")]),
  });
  expect(world.model.requests[1].results[1]).toMatch(/UTF-16.*iconv/);
  expect(world.git("diff", branch)).toBe("");
});

test("a call that was cut off does not run, and a worker that is always cut off is stopped with the cure", {
  tags: "slow",
}, async () => {
  const halfCall = call("write_file", { path: "half.txt", content: "abcdef" }, { cutOff: true });
  const halfText = say("First I will", { cutOff: true });
  const world = await createWorld({ worker: [halfCall, halfText, write("a.txt", "a")] });

  expect(world.filesOf(await world.goal("write a file", ...UNTIL))).not.toContain("half.txt");
  expect(world.model.requests[1].results[0]).toMatch(/cut off/);
  expect(world.model.requests[2].text).toContain("Go on in smaller steps");

  const cure = "The model's replies kept being cut off. Raise `maxOutputTokens` for it in the settings.";
  for (const [worker, why, modelCalls] of [
    [() => halfText, "no file was changed. ", 3],
    [() => halfCall, "no file was changed. ", 5],
    [({ turn }) => (turn ? halfText : write("b.txt", "b")), "`test -f a.txt` fails.\n", 4],
  ]) {
    world.scripts.worker = worker;
    expect(await world.goal("write a file", ...UNTIL, "--attempts", 1, "--no-memory", "--no-cache")).toMatchObject({
      status: "failed",
      message: `Not done after 1 attempt: ${why}${cure}`,
      usage: { modelCalls },
    });
  }
});

test("the middle of a long output can be read afterwards", { tags: "slow" }, async () => {
  const readSpill = ({ results }) =>
    call("read_file", { path: /\.git\/\S+txt/.exec(results[0])[0], start_line: 50_000, end_line: 50_001 });
  const world = await createWorld({
    worker: (request) => [() => shell("seq 100000; touch a.txt"), readSpill][request.turn]?.(request),
  });

  await world.goal("write a file", ...UNTIL);

  expect(world.model.requests[2].results[1]).toBe("50000\n50001\n[lines 50000 to 50001 of 100000]");
});

test("a worker that repeats itself is nudged, and then stopped", async () => {
  const world = await createWorld({ worker: () => shell("echo same") });

  expect(await world.goal("write a file", ...UNTIL, "--attempts", 1, "--no-memory")).toMatchObject({
    status: "failed",
    usage: { modelCalls: 5 },
  });
  expect(world.model.requests.map(({ text }) => text.includes("same thing three times"))).toEqual([
    false,
    false,
    false,
    true,
    true,
  ]);
});

test("the same goal sends the same requests, so that caches hit", { tags: "slow" }, async () => {
  const world = await createWorld({
    settings: { sandbox: "off" },
    worker: ({ turn }) => [shell("pwd; ls $PWD/README.md; touch a.txt")][turn],
  });

  await world.goal("write a file", ...UNTIL, "--no-cache");
  await world.goal("write a file", ...UNTIL, "--no-cache");

  const [first, , second] = world.workerRequests();
  expect(second.body).toEqual(first.body);
  expect(world.model.requests.map(({ results }) => results[0]).filter(Boolean)).toEqual(
    Array(2).fill(".\nREADME.md\n[exit code 0]"),
  );
});

test("a key that turns up in the project reaches neither the model nor the database, and is not masked over", async () => {
  const world = await createDaemonWorld({
    files: { "notes.txt": `key: ${KEY}\n` },
    worker: [shell("cat notes.txt"), write("notes.txt", "key: [redacted]\nmore\n"), write("a.txt", "a")],
  });

  const goal = await world.goal("write a file", ...UNTIL);

  expect(world.workerRequests().at(-1).results.slice(0, 2)).toEqual([
    "key: [redacted]\n[exit code 0]",
    expect.stringContaining("stands for a secret"),
  ]);
  expect(world.fileOf(goal, "notes.txt")).toContain(KEY);
  const stored = readdirSync(world.state).filter((name) => /\.(db|log)/.test(name));
  expect(stored.filter((name) => readFileSync(join(world.state, name)).includes(KEY))).toEqual([]);
});

describe("caps", () => {
  let count = 0;
  const endless = () => shell(`echo ${count++}`);

  test("on steps stop the goal, and a higher one goes on from the same step", async () => {
    const world = await createWorld({ worker: endless });

    const { code, json } = await world.run(["write a file", ...UNTIL, "--max-steps", 3]);
    expect([code, json.reason, world.model.requests.length]).toEqual([1, "budget", 3]);
    expect(json.message).toContain("goal retry 1 --max-steps 6");

    world.scripts.worker = [write("a.txt", "a")];
    await world.goal("retry", 1, "--max-steps", 6);
    expect(await world.goal("wait", 1)).toMatchObject({ status: "done", attempts: 1, usage: { modelCalls: 6 } });
    expect(world.model.requests[3].turn).toBe(3);
  });

  test("on cost hold even when every reply is as long as it may be", async () => {
    const worker = ({ body }) => ({ ...endless(), usage: { output: body.max_tokens ?? body.max_completion_tokens } });
    const world = await createWorld({
      worker,
      settings: { models: { "openai-chat/scripted": { price: { input: 3, output: 15 } } } },
    });

    const { reason, usage } = await world.goal("write a file", ...UNTIL, "--max-cost", 0.3);

    expect(reason).toBe("budget");
    expect(usage.costUsd).toBeGreaterThan(0.25);
    expect(usage.costUsd).toBeLessThanOrEqual(0.3);
  });

  test("on tokens hold for a model that reports none and has no price", { tags: "slow" }, async () => {
    const world = await createWorld({ worker: () => ({ ...endless(), noUsage: true }) });

    const { reason, usage } = await world.goal("write a file", ...UNTIL, "--max-tokens", 6000);

    expect([reason, usage.costUsd, usage.estimated]).toEqual(["budget", null, true]);
    expect(world.model.requests.reduce((sum, { tokens }) => sum + tokens, 0)).toBeLessThan(6000);
  });

  test("end a command that hangs, but do not throw away a fix that is on disk", { tags: "slow" }, async () => {
    const world = await createWorld({ worker: [write("a.txt", "a")] });

    expect(await world.goal("write a file", ...UNTIL, "--max-steps", 1)).toMatchObject({
      reason: "budget",
      changed: true,
    });
    await world.goal("retry", 1, "--no-review");
    expect(await world.goal("wait", 1)).toMatchObject({ status: "done", evidence: "proven", usage: { modelCalls: 1 } });
    expectDone(await world.goal("write a file", ...UNTIL, "--run", "touch a.txt; sleep 600", "--timeout", "5s"));
    expect(await world.goal("take too long", "--run", "sleep 600", "--timeout", "1s")).toMatchObject({
      status: "failed",
      reason: "timeout",
    });
  });
});

describe("providers", () => {
  test("a rejected key blocks at once, a retry uses the new shell's key, and a refusal ends the goal", {
    tags: "slow",
  }, async () => {
    const world = await createWorld({ server: { key: "sk-rotated-0123456789" }, worker: [write("a.txt", "a")] });

    const { code, json } = await world.run(["write a file", ...UNTIL]);
    expect([code, json.reason, world.model.requests.length]).toEqual([3, "credentials", 1]);

    const env = { OPENAI_API_KEY: "sk-rotated-0123456789" };
    await world.run(["retry", 1], { env });
    expect(await world.goal("wait", 1)).toMatchObject({ status: "done", attempts: 1 });

    world.scripts.worker = () => say("No.", { refusal: true });
    const refused = await world.run(["write a file", ...UNTIL, "--no-cache"], { env });
    expect(refused.json).toMatchObject({ status: "failed", reason: "refused", attempts: 1 });
  });
});

test("a goal whose model never calls a tool says so, and points to the doctor", async () => {
  const world = await createWorld({ worker: [say("Done.")] });

  const goal = await world.goal("create a.txt", ...UNTIL, "--attempts", "1");

  expect(goal.status).toBe("failed");
  expect(goal.message).toMatch(/The model made no tool call\.\n.*: goal doctor/);
});
