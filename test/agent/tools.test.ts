import { describe, expect, test } from "vitest";
import { edit, inEveryConversation, SUM, shell, testedProject, write } from "../support/projects.ts";
import { needs } from "../support/scratch.ts";
import { call, calls, createWorld, expectDone, say } from "../support/world.ts";

const SLOW = { tags: "slow" };
const RUN_CHECKS = call("run_checks", {});
const BROKEN = SUM.replace("+", "-");

/** Runs a goal whose agent makes these calls in one reply, and returns their results. */
async function resultsOf(files, ...steps) {
  const world = await createWorld({ files, worker: [calls(...steps, write("done.txt", "done\n"))] });
  const goal = await world.goal("do it");
  expectDone(goal);
  return { results: world.workerRequests()[1].results, file: (path) => world.fileOf(goal, path) };
}

test("an edit can replace every match, and reports the changed lines and new syntax errors", async () => {
  const { results, file } = await resultsOf(
    {
      "a.txt": "cat\r\nbird\r\ncat cat\r\n",
      "a.js": `// Sums.\n${SUM}`,
      "old.py": "def (\nx = 1\n",
      "a.json": "{\n}\n",
    },
    call("edit_file", { path: "a.txt", old_text: "cat", new_text: "dog", replace_all: true }),
    edit("a.js", "a + b;", "{ return a + b;"),
    edit("a.js", "b;", "b; };"),
    edit("old.py", "1", "2"),
    write("a.json", '{\n  "a": 1,\n}\n'),
    write("a.json", "{}\n"),
  );
  expect(file("a.txt")).toBe("dog\r\nbird\r\ndog dog\r\n");
  expect(results.slice(0, 5)).toEqual([
    "Edited a.txt in 3 places.\n1: dog\n3: dog dog",
    expect.stringMatching(/\n1: \/\/ Sums.\n2: export.*\n.*syntax error at or after line 2: export/),
    expect.not.stringContaining("syntax"),
    expect.not.stringContaining("syntax"),
    expect.stringContaining("syntax error at or after line 3"),
  ]);
});

test("a search gives totals, context and files", async () => {
  const { results } = await resultsOf(
    { "a.txt": "one\nhit\ntwo\nthree\nfour\nhit\n", "b.txt": "hit\n".repeat(3000), ".env": "hit\n" },
    call("search", { pattern: "hit" }),
    call("search", { pattern: "hit", path: "a.txt", context: 1 }),
    call("search", { pattern: "hit", files_only: true }),
  );
  expect(results[0]).toMatch(/\[These are 60 of 3,002 matching lines in 2 files. There are more in b.txt \(2942\)\]$/);
  expect(results[1]).toBe("1-one\na.txt:2:hit\n3-two\n--\n5-four\na.txt:6:hit\n[2 matching lines in 1 file]");
  expect(results[2]).toBe("b.txt (3000)\na.txt (2)\n[3,002 matching lines in 2 files]");
});

test("a rule on a folder also holds for a call on the whole project", SLOW, async () => {
  const rules = (folder) => ["search", "list_files", "rewrite"].map((tool) => `${tool}(${folder}/*)`);
  const world = await createWorld({
    files: { "a.js": "hit(1);\n", "denied/b.js": "hit(1);\n", "asked/c.js": "hit(1);\n" },
    settings: { permissions: { deny: rules("denied"), ask: rules("asked") } },
    worker: [
      calls(
        call("search", { pattern: "hit" }),
        call("list_files", {}),
        call("rewrite", { pattern: "hit($A)", replacement: "miss($A)" }),
      ),
    ],
  });
  expectDone(await world.goal("do it"));
  const [found, listed, rewritten] = world.workerRequests()[1].results;
  expect(found).toBe("a.js:1:hit(1);\n[1 matching line in 1 file]");
  expect(listed.split("\n").filter((path) => path.endsWith(".js"))).toEqual(["a.js"]);
  expect(rewritten).toBe("Changed 1 place in a.js.");
});

test.each([
  ["a word", "q7Zr2Lp9Xw4Tn8Vb3Km6", "a "],
  ["several words", "q7Zr it's 9Xw4T 3Km6", "a "],
  ["part of a long word", "q7Zr2Lp9Xw4Tn8Vb3Km6", "aa"],
])("no tool shows half of a secret that is %s where it cuts its output", SLOW, async (_, secret, filler) => {
  const cutAt = (column) => `${filler.repeat(column / 2 - 5)}${secret} hit\n`;
  const { results } = await resultsOf(
    {
      ".env": `API_TOKEN="${secret}"\n`,
      "read.txt": cutAt(2000),
      "search.txt": cutAt(200),
      "edit.txt": `${cutAt(160)}old\n`,
      "output.txt": `${cutAt(6000)}${filler.repeat(500)}${secret}${filler.repeat(2995)}`,
    },
    call("read_file", { path: "read.txt" }),
    call("search", { pattern: "hit", path: "search.txt" }),
    edit("edit.txt", "old", "new"),
    shell("cat output.txt"),
  );
  for (const result of results.slice(0, 4)) {
    expect(result).toContain(filler.repeat(3));
    expect(result).not.toMatch(/q7Zr|3Km6/);
  }
});

test("passwords that only git's history still holds are masked", SLOW, async () => {
  const look = [shell("git log -p --all; touch done.txt"), say("Done.")];
  const world = await createWorld({ files: { "a.txt": "a\n" }, worker: [...look, ...look] });
  for (const password of ["q7Zr2Lp9", "Xw4Tn8Vb"]) {
    world.put({ "api/.env": `DB_PASSWORD=${password}\n` });
    world.git("add", "--force", "api");
    world.git("commit", "--message=Add settings");
    world.git("rm", "-r", "api");
    world.git("commit", "--message=Remove settings");

    expectDone(await world.goal(`read the log ${world.git("rev-list", "--count", "HEAD")}`));
    const [log] = world.workerRequests().at(-1).results;
    expect(log).toContain("DB_PASSWORD=[redacted]");
    expect(log).not.toMatch(/q7Zr|Xw4T/);
  }
});

test("a command is told that its background processes end", SLOW, async () => {
  const { results } = await resultsOf(
    undefined,
    shell("sleep 60 & echo up"),
    shell("true && echo $((1 & 1)) '&' 2>&1"),
  );
  expect(results[0]).toContain("Background processes ended");
  expect(results[1]).toBe("1 &\n[exit code 0]");
});

test("git shows the whole goal's change, and the project's history and branches", SLOW, async () => {
  const look =
    "echo x > a.txt; git checkout -q a.txt; rm e.txt; git diff --stat; git stash -q; git stash pop -q; git log --format=%s v1..; git blame -s b.txt; git branch";
  const world = await createWorld({
    files: { "a.txt": "old\n", "e.txt": "e\n", ".npmrc": "save-exact=true\n" },
    worker: [
      calls(write("a.txt", "new\n"), write("c.txt", "c\n")),
      say("Half."),
      calls(write("d.txt", "d\n"), shell(look)),
    ],
  });
  world.git("tag", "v1");
  world.git("branch", "goal/9-other");
  world.put({ "b.txt": "b\n" });
  world.git("add", ".");
  world.git("commit", "-m", "Add b");

  const goal = await world.goal("go on", "--until", "test -f d.txt");
  const output = world.workerRequests().at(-1).results[1];
  expect(output).toMatch(/a.txt .*\n c.txt .*\n d.txt .*\n e.txt .*\n 4 files changed.*\nAdd b\n/);
  expect(output).toContain(`${world.git("rev-parse", "--short=8", "HEAD").trim()} 1) b`);
  expect(output).not.toContain("goal/9");
  expect(["a.txt", "c.txt"].map((path) => world.fileOf(goal, path))).toEqual(["new\n", "c\n"]);
});

describe("run_checks", () => {
  test("reports what is left, and the validators reuse its last run", SLOW, async () => {
    const worker = [
      RUN_CHECKS,
      calls(edit("lib.js", "-", "*"), RUN_CHECKS),
      calls(edit("lib.js", "*", "+"), RUN_CHECKS),
    ];
    const world = await createWorld({ ...testedProject({ "lib.js": BROKEN }), worker });
    const goal = await world.goal("make the tests pass");
    expect(goal).toMatchObject({ evidence: "proven", attempts: 1 });

    const [unchanged, , failing, , passing] = world.workerRequests().at(-1).results;
    expect(unchanged).toContain("Nothing has been changed yet");
    expect(failing).toMatch(/fails with 1 failure:\n- test\/sum.test.js.* sums/);
    expect(passing).toMatch(/^`npm test` passes/);
    const runs = (await world.goal("logs", goal.id)).filter(
      ({ type, phase }) => type === "check.started" && phase === "change",
    );
    expect(runs).toHaveLength(2);
  });

  test("with a summary ends the attempt, unless a check or another call of that reply has failed", SLOW, async () => {
    const finish = call("run_checks", { summary: "Mended the sum." });
    const worker = [
      calls(edit("lib.js", "-", "*"), finish),
      calls(edit("lib.js", "*", "+"), edit("lib.js", "missing", "x"), finish),
      calls(write("docs/sum.md", "Sums.\n"), finish),
      calls(shell("false"), finish),
      calls(shell("true"), finish),
    ];
    const world = await createWorld({
      ...testedProject({ "lib.js": BROKEN, "docs/AGENTS.md": "Be brief.\n" }),
      worker,
    });
    expect(await world.goal("make the tests pass")).toMatchObject({ evidence: "proven", attempts: 1 });
    expect(world.workerRequests()).toHaveLength(5);
    expect(world.reviewerRequests()[0].text).toContain("Mended the sum.");
  });

  test("cannot repeat a flaky failure away", SLOW, async () => {
    const worker = [calls(write("new.txt", "a\n"), RUN_CHECKS, RUN_CHECKS)];
    const world = await createWorld({ worker, settings: { checks: { test: "test ! -f new.txt" } } });
    const events = await world.goal("logs", (await world.goal("add it", "--attempts", 1)).id);
    const untilResult = events.slice(
      0,
      events.findLastIndex(({ type }) => type === "tool.finished"),
    );
    expect(untilResult.filter(({ type, phase }) => type === "check.started" && phase === "change")).toHaveLength(1);
  });

  test("reports a regression, and runs nothing on a change that the guard rejects", SLOW, async () => {
    const world = await createWorld({ ...testedProject(), worker: [calls(edit("lib.js", "+", "-"), RUN_CHECKS)] });
    await world.goal("tidy sum", "--attempts", 1);
    expect(world.workerRequests()[1].results[1]).toMatch(/^This would be rejected: `npm test` has 1 new failure/);

    world.put({ "lib.js": BROKEN });
    world.scripts.worker = [calls(edit("package.json", "node --test", "true"), RUN_CHECKS)];
    const goal = await world.goal("make the tests pass", "--attempts", 1);
    expect(world.workerRequests().at(-1).results[1]).toMatch(/^This would be rejected: .*package.json/);
    const events = await world.goal("logs", goal.id);
    const untilResult = events.slice(
      0,
      events.findLastIndex(({ type }) => type === "tool.finished"),
    );
    expect(untilResult.filter(({ phase }) => phase === "change")).toEqual([]);
  });
});

describe("a read-only team", () => {
  test("runs commands in a workspace that is thrown away, and the reviewer sees their output", SLOW, async () => {
    const world = await createWorld({
      worker: [shell("rm README.md; echo $((6 * 7)) | tee made.txt"), say("It is that.")],
    });
    expect(await world.goal("what is the answer?")).toMatchObject({
      status: "done",
      answer: "It is that.",
      branch: null,
    });
    expect(world.workerRequests()[0].tools).not.toContain("write_file");
    expect(world.reviewerRequests()[0].text).toContain("> 42");
  });

  test("runs beside others as a delegate, sees the parent's edits, and leaves them alone", SLOW, async () => {
    const world = await createWorld({ worker: [] });
    const ask = (task) => call("delegate", { team: "researcher", task });
    const taskOf = ({ tools, text }) => !tools.includes("write_file") && /TASK-(\w)/.exec(text)?.[1];
    world.scripts.worker = async (request) => {
      const task = taskOf(request);
      if (!task) return [calls(write("a.txt", "mine\n"), ask("TASK-A"), ask("TASK-B"))][request.turn];
      // Neither is answered until both have asked.
      await Promise.all(["A", "B"].map((each) => world.model.nextRequest((other) => taskOf(other) === each)));
      return request.turn ? say(`${task}: ${request.results[0]}`) : shell("cat a.txt; echo theirs > a.txt");
    };
    const goal = await world.goal("write it up");
    expect(world.fileOf(goal, "a.txt")).toBe("mine\n");
    expect(world.workerRequests().at(-1).results.slice(1)).toEqual([
      "A: mine\n[exit code 0]",
      "B: mine\n[exit code 0]",
    ]);
  });
});

describe("the project's formatter", () => {
  const files = {
    "package.json": { scripts: { format: "sed -i.bak 's/  */ /g' *.txt; rm *.bak", lint: "! grep '  ' tidy.txt" } },
    "tidy.txt": "a b\n",
    "messy.txt": "a  b\n",
    "other.txt": "a  b\n",
  };
  const worker = inEveryConversation(
    calls(edit("tidy.txt", "b", " c"), edit("messy.txt", "b", "c"), write("new.txt", "x  y\n"), RUN_CHECKS),
  );

  test("formats changed files before they are judged, unless they were unformatted already", SLOW, async () => {
    const world = await createWorld({ files, worker });
    const goal = await world.goal("change b to c", "--attempts", 1);
    expect(["tidy", "messy", "other", "new"].map((name) => world.fileOf(goal, `${name}.txt`))).toEqual([
      "a c\n",
      "a  c\n",
      "a  b\n",
      "x y\n",
    ]);
    expect(world.workerRequests()[1].results[3]).toMatch(/^`npm run lint` passes.*formatter: new.txt, tidy.txt/s);
  });

  test("is the one that the goal began with, and leaves test data alone", SLOW, async () => {
    const scripts = { ...files["package.json"].scripts, format: "echo taken > tidy.txt" };
    const world = await createWorld({
      files,
      settings: { formatter: "npm run format; for file in {files}; do echo >> $file; done" },
      worker: [
        calls(
          write("package.json", JSON.stringify({ scripts })),
          write("tidy.txt", "c\n"),
          write("test/a.json", "1"),
          write("new.txt", "1"),
        ),
      ],
    });
    const goal = await world.goal("change the format script");
    expect(["tidy.txt", "test/a.json", "new.txt"].map((path) => world.fileOf(goal, path))).toEqual(["c\n", "1", "1\n"]);
  });

  test("can be replaced or turned off", SLOW, async () => {
    const world = await createWorld({ files, worker, settings: { formatter: "off" } });
    expect((await world.goal("change b to c", "--attempts", 1)).status).toBe("failed");

    world.configure({ formatter: "perl -pi -e 's/ +c/-c/' {files}" });
    expect(world.fileOf(await world.goal("change b to c"), "tidy.txt")).toBe("a-c\n");
  });

  test("is gofmt for Go", { tags: "tools" }, async (context) => {
    needs(context, "go version");
    const world = await createWorld({ worker: [write("a.go", "package a\nvar  X=1\n")] });
    expect(world.fileOf(await world.goal("add X"), "a.go")).toBe("package a\n\nvar X = 1\n");
  });
});
