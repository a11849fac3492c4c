import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { projectFolder } from "../../src/base/paths.ts";
import {
  edit,
  inEveryConversation,
  SUM,
  shell,
  TSCONFIG,
  TYPE_ERROR,
  TYPE_ERROR_FIXED,
  testedProject,
  testFile,
  typeScriptProject,
  write,
} from "../support/projects.ts";
import { needs, scratch } from "../support/scratch.ts";
import { call, calls, createWorld, expectDone, httpError, SANDBOX, say } from "../support/world.ts";

const HALF = write("lib.js", `${SUM}export const half = (a) => a / 2;\n`);
const halfTest = (claim) => write("test/half.test.js", testFile({ halves: claim }));
const verdict = (approved, more) =>
  call("submit_review", { approved, feedback: approved ? "" : "Call it halve.", ...more });
const ONCE = ["--attempts", 1];

describe("the baseline", () => {
  test("excuses an old finding that moved, but not a new one that takes its place", { tags: "slow" }, async () => {
    const world = await createWorld(typeScriptProject({ "src/a.ts": TYPE_ERROR, "src/b.ts": TYPE_ERROR_FIXED }));

    const moved = await world.goal(
      "move things",
      ...ONCE,
      "--run",
      "(echo '// Ports'; cat src/a.ts) > src/c.ts; rm src/a.ts",
    );
    expect(moved).toMatchObject({
      status: "done",
      evidence: "checked",
      receipt: { alreadyFailing: [expect.stringContaining("src/c.ts:2 TS2322")] },
    });

    const swapped = await world.goal(
      "swap things",
      ...ONCE,
      "--run",
      "cp src/b.ts src/a.ts; echo 'export const host: string = 1;' >> src/b.ts",
    );
    expect(swapped.message).toMatch(/1 new error \(src\/b.ts:2/);
  });

  test("tolerates a test that was red, but not another that turns red as that one turns green", {
    tags: "slow",
  }, async () => {
    const world = await createWorld(testedProject({ "test/old.test.js": testFile({ old: "lib.sum(2, 3) === 6" }) }));

    expectDone(await world.goal("add a note", "--run", "touch note.txt"));
    expect(
      (await world.goal("change the sum", ...ONCE, "--run", "sed -i.bak 's/+/*/' lib.js; rm lib.js.bak")).message,
    ).toMatch(/1 new failure.*sums/);
  });

  test("does not blame a fix for the errors that it uncovers", { tags: "slow" }, async () => {
    const world = await createWorld(
      typeScriptProject({ "src/a.ts": "export const a = (1;\n", "src/b.ts": TYPE_ERROR }),
    );

    const goal = await world.goal("close the bracket", "--run", "echo 'export const a = 1;' > src/a.ts");

    expect(goal).toMatchObject({ status: "done", receipt: { notes: [expect.stringContaining("1 older problem")] } });
  });

  test("with a path, only the findings there have to go, and the check has to look there", {
    tags: "slow",
  }, async () => {
    const world = await createWorld({
      ...typeScriptProject({
        "src/api/a.ts": TYPE_ERROR,
        "src/b.ts": TYPE_ERROR,
        "src/c.ts": TYPE_ERROR_FIXED,
        "scripts/d.ts": TYPE_ERROR,
      }),
      worker: [write("src/api/a.ts", TYPE_ERROR_FIXED)],
    });

    expect(await world.goal("fix type errors in src/api")).toMatchObject({ status: "done", evidence: "proven" });
    expect(world.model.requests[0].text).not.toContain("src/b.ts:1");

    expect((await world.goal("fix type errors in src/c.ts")).reason).toBe("already_met");
    expect(await world.goal("fix type errors in scripts")).toMatchObject({
      reason: "setup",
      message: expect.stringContaining("`npm run typecheck` does not look at scripts"),
    });

    // Another check of the kind may be for another language.
    world.configure({ checks: { typecheck: "npm run typecheck", "types-python": "true" } });
    expect((await world.goal("fix type errors in src/c.ts")).reason).toBe("already_met");
  });

  test("a goal that is already met names the folders in its path that the check skips", { tags: "slow" }, async () => {
    const world = await createWorld(
      typeScriptProject({
        "tsconfig.json": { ...TSCONFIG, exclude: ["src/legacy"] },
        "src/a.ts": TYPE_ERROR_FIXED,
        "src/api/b.ts": TYPE_ERROR_FIXED,
        "src/legacy/c.ts": TYPE_ERROR,
        "src/legacy/deep/d.ts": TYPE_ERROR,
      }),
    );

    expect(await world.goal("fix type errors in src/")).toMatchObject({
      reason: "already_met",
      message: expect.stringMatching(/Not checked: src\/legacy\/\. `npm run typecheck`/),
    });
    expect((await world.goal("fix type errors in src/api")).message).toBe("Already met, so nothing was changed.");
  });

  test("runs aimed checks on every attempt, the others on the start and the end, and repeats only a proof", {
    tags: "slow",
  }, async () => {
    const log = join(scratch(), "log");
    const checks = { lint: `echo lint >> ${log}` };
    const world = await createWorld({
      settings: { sandbox: "off", checks },
      worker: [write("a.txt", "no"), say("Done."), say("Done."), write("a.txt", "yes")],
    });
    const runs = () => readFileSync(log, "utf8").trim().split("\n").join(" ");

    await world.goal("write yes", "--until", `echo aimed >> ${log}; grep -q yes a.txt`);
    // The last two aimed runs repeat the pass and the failure. The lint check is not tried with a planted error.
    expect(runs()).toBe("aimed lint aimed aimed aimed aimed lint");
    writeFileSync(log, "");

    await world.goal("write again", "--run", "touch b.txt");
    expect(runs()).toBe("lint lint");
    writeFileSync(log, "");

    await world.goal("write again", "--run", "touch b.txt", "--no-cache");
    expect(runs()).toBe("lint lint lint");
  });

  test("reruns a surprising failure, reports it as flaky, and takes none at the start for proof", {
    tags: "slow",
  }, async () => {
    const log = join(scratch(), "log");
    const flaky = `echo >> ${log}; test $(wc -l < ${log}) -ne 2`;
    const world = await createWorld({ settings: { sandbox: "off", checks: { test: flaky } } });

    expect(await world.goal("add a note", "--run", "touch a")).toMatchObject({
      status: "done",
      attempts: 1,
      receipt: { notes: [expect.stringContaining("Flaky")] },
    });

    writeFileSync(log, "\n");
    expect(await world.goal("fix failing tests", "--run", "touch b")).toMatchObject({
      evidence: "unchecked",
      receipt: { proof: [], notes: [expect.stringMatching(/^Flaky.*proves nothing/)] },
    });

    world.configure({ sandbox: "off" });
    writeFileSync(log, "");
    expect(await world.goal("add a note", "--run", "touch c", "--check", flaky)).toMatchObject({
      status: "done",
      attempts: 1,
      receipt: { proof: [], notes: [expect.stringMatching(/^Flaky.*not on a second run/)] },
    });
  });

  test("reads ticks and crosses, and calls a failure that it cannot read no check at all", {
    tags: "slow",
  }, async () => {
    const world = await createWorld({
      files: { listing: "  ✓ adds\n  1) old\n\n  1 passing\n" },
      settings: { checks: { test: "cat listing; exit 1" } },
    });
    expect(
      (await world.goal("break one", ...ONCE, "--run", "printf '  1) adds\\n  2) old\\n  0 passing' > listing"))
        .message,
    ).toMatch(/1 new failure.*adds/);

    world.put({ listing: "" });
    expect((await world.goal("add a note", "--run", "touch a")).evidence).toBe("unchecked");
  });

  test("alone writes to the caches of checks, unless it is another goal's result", {
    tags: "tools",
  }, async (context) => {
    needs(context, SANDBOX);
    const lint = 'cat mark >> "$XDG_CACHE_HOME/marks"';
    const world = await createWorld({ files: { mark: "own\n" }, settings: { checks: { lint } } });
    const marks = join(projectFolder({ state: world.state }, world.folder), "cache/checks/marks");
    const seesOwn = ["--check", 'grep -q own "$XDG_CACHE_HOME/marks"'];

    expectDone(await world.goal("plant a mark", "--run", "echo planted > mark", ...seesOwn));
    expectDone(await world.goal("go on", "--after", 1, "--no-cache", "--run", "touch a"));

    expect(readFileSync(marks, "utf8")).toBe("own\n");
  });

  test("a file that git ignores cannot make a check pass", async () => {
    const world = await createWorld();

    expect((await world.goal("make it pass", ...ONCE, "--run", "touch a .env", "--until", "test -f .env")).status).toBe(
      "failed",
    );
  });
});

describe("a check that cannot run blocks before any model call, and names the setting", () => {
  const refusedConnection = `node -e "require('net').connect({ path: 'README.md' })"`;
  const causes = [
    ["a missing program", { checks: { lint: "no-such-linter ." } }, /`no-such-linter`.*checks\.lint: off/],
    ["a program that is not executable", { checks: { lint: "./README.md" } }, /`.\/README\.md`.*cannot be run/],
    ["a timeout", { checks: { test: { command: "sleep 600", timeout: "200ms" } } }, /checks\.test\.timeout/],
    ["an ignored file", { checks: { test: "cat .env" } }, /needs \.env.*copyFiles/],
    ["a service", { checks: { test: refusedConnection } }, /could not reach a service.*checks\.test\.env/],
    ["a failing setup", { setup: "echo no registry; exit 1" }, /`setup`.*\n.*no registry/],
    ["a file to copy from outside", { copyFiles: ["../.env"] }, /`copyFiles` names \.\.\/\.env, which is outside/],
  ];

  test("for each cause", { tags: "slow" }, async () => {
    const world = await createWorld({ worker: [] });
    world.put({ ".env": "A=1\n" });

    for (const [cause, settings, message] of causes) {
      world.configure(settings);
      const { code, json } = await world.run(["add a feature"]);
      expect.soft([code, json.reason, json.message], cause).toEqual([3, "setup", expect.stringMatching(message)]);
    }
    expect(world.model.requests).toEqual([]);
  });

  test("dependencies that are not installed", async () => {
    const world = await createWorld({
      files: { "package.json": { scripts: { lint: "eslint ." }, devDependencies: { eslint: "9" } } },
    });

    expect((await world.goal("fix lint")).message).toMatch(/not installed.*npm install/);
  });

  test("a check that looks at nothing is never already met, and neither is one that does not exist", {
    tags: "slow",
  }, async () => {
    const world = await createWorld({ files: { "package.json": { scripts: { test: "node --test" } } } });

    expect(await world.goal("make the tests pass")).toMatchObject({
      reason: "setup",
      message: expect.stringContaining("nothing to look at"),
    });
    world.put({ "package.json": { scripts: { test: 'echo "no tests yet" && exit 0' } } });
    expect((await world.goal("make the tests pass")).message).toContain("No test check");
    expect(await world.goal("fix type errors")).toMatchObject({
      reason: "setup",
      message: expect.stringContaining("checks.typecheck"),
    });
  });

  test("a declared dependency that is missing, until the project is mended", { tags: "slow" }, async () => {
    const world = await createWorld(
      testedProject({
        "package.json": { type: "module", scripts: { test: "node --test" }, dependencies: { "left-pad": "1" } },
        "lib.js": `import "left-pad";\n${SUM}`,
      }),
    );
    world.put({ "node_modules/other/index.js": "" });
    expect((await world.goal("add a note", "--run", "touch a")).message).toMatch(/not installed.*npm install/);

    world.put({ "lib.js": SUM });
    await world.goal("retry", 1);
    expectDone(await world.goal("wait", 1));
  });

  test("but not for what a test merely mentions", { tags: "slow" }, async () => {
    const tests = testFile({
      "retries on ECONNREFUSED": "true",
      "works when .env is missing": "true",
      sums: "lib.sum(2, 3) === 5",
    });
    const world = await createWorld(
      testedProject({ "src/api/a.js": "", "lib.js": SUM.replace("+", "-"), "test/sum.test.js": tests }),
    );
    world.put({ ".env": "A=1\n" });

    // The path holds no test, so it cannot narrow the check to "already met" either.
    expect(await world.goal("fix failing tests in src/api")).toMatchObject({ status: "blocked", reason: "no_model" });
  });

  test("and goes on once the setting is made", { tags: "slow" }, async () => {
    const settings = { checks: { test: { command: 'cat .env && test "$SERVICE_URL"', env: ["SERVICE_URL"] } } };
    const world = await createWorld({ settings, env: { SERVICE_URL: "postgres://dev:password@localhost" } });
    world.put({ ".env": "A=1\n" });
    await world.goal("add a note", "--run", "touch a");

    world.configure({ ...settings, copyFiles: [".env"] });
    await world.goal("retry", 1);

    expect(await world.goal("wait", 1)).toMatchObject({ status: "done", checks: [{ before: "pass", after: "pass" }] });
  });
});

test("`setup` installs dependencies with the network, and again when a change adds one", {
  tags: "tools",
}, async (context) => {
  needs(context, SANDBOX);
  const install = `const { dependencies } = require("./package.json");
    for (const name in dependencies) fs.mkdirSync("node_modules/" + name, { recursive: true });
    fs.writeFileSync("package-lock.json", JSON.stringify(dependencies));
    fetch(process.argv[1]);`;
  const world = await createWorld({
    files: { "package.json": { dependencies: { old: "1" } }, "package-lock.json": '{"old":"1"}' },
    worker: [calls(shell("ls node_modules"), edit("package.json", '"old": "1"', '"old": "1", "fresh": "2"'))],
  });
  world.configure({ setup: `node -e '${install}' ${world.model.url}` });

  const goal = await world.goal("use the fresh library", "--check", "test -d node_modules/fresh");

  expect(world.model.requests[1].results[0]).toBe("old\n[exit code 0]");
  expect(world.fileOf(goal, "package-lock.json")).toBe('{"old":"1","fresh":"2"}');
  expect(world.filesOf(goal).filter((path) => path.startsWith("node_modules"))).toEqual([]);

  expect(await world.goal("break the manifest", ...ONCE, "--run", "echo { > package.json")).toMatchObject({
    status: "failed",
    reason: "attempts",
    message: expect.stringContaining("`setup`"),
  });
});

describe("a test that vanishes", () => {
  const files = {
    "test/more.test.js": testFile({
      "adds zero": "lib.sum(1, 0) === 1",
      "is commutative": "lib.sum(1, 2) === lib.sum(2, 1)",
    }),
  };

  test("is a regression, unless it was renamed or asked to go", { tags: "slow" }, async () => {
    const world = await createWorld(testedProject(files));
    const outcome = async (text, command) => (await world.goal(text, ...ONCE, "--run", command)).message;

    expect(await outcome("tidy up", "rm test/more.test.js")).toContain('no longer runs 2 tests: "adds zero"');
    expect(
      await outcome("tidy up", "sed -i.bak 's/adds zero/leaves a number alone/' test/more.test.js; rm test/*.bak"),
    ).toContain("on the branch");
    expect(
      await outcome(
        "tidy up",
        "sed -i.bak 's/adds zero/is fine/; s/lib.sum(1, 0) === 1/true/' test/more.test.js; rm test/*.bak",
      ),
    ).toContain("no longer runs 1 test");
    expect(await outcome("tidy up", "mv test/more.test.js test/laws.test.js")).toContain("on the branch");
    expect(await outcome("remove the extra tests", "rm test/more.test.js")).toContain("on the branch");
  });
});

describe("new tests", () => {
  test("prove a feature only if they fail without it and the reviewer confirms them", { tags: "slow" }, async () => {
    const world = await createWorld({ ...testedProject(), worker: [] });
    const evidence = async (claim, review) => {
      Object.assign(world.scripts, { worker: [calls(HALF, halfTest(claim))], reviewer: [review] });
      return (await world.goal("add half", "--no-cache")).evidence;
    };

    expect(await evidence("lib.half(4) === 2", verdict(true))).toBe("proven");
    expect(world.reviewerRequests()[0].text).toContain('fail without the change: "halves"');
    expect(await evidence("lib.sum(1, 1) === 2", verdict(true))).toBe("checked");
    expect(await evidence("lib.half(4) === 2", verdict(true, { tests_miss_the_goal: true }))).toBe("checked");
  });

  test("are asked for by --require proven", { tags: "slow" }, async () => {
    const world = await createWorld({
      ...testedProject(),
      worker: [HALF, say("Done."), halfTest("lib.half(4) === 2")],
    });

    expect(await world.goal("add half", "--require", "proven")).toMatchObject({ evidence: "proven", attempts: 2 });
  });

  test("--require checked is met only where a check can judge", async () => {
    const world = await createWorld();

    expect((await world.goal("add a note", ...ONCE, "--run", "touch a", "--require", "checked")).status).toBe("failed");

    world.configure({ checks: { lint: "test ! -s a" } });
    expect((await world.goal("add a note", "--run", "touch a", "--require", "checked")).evidence).toBe("checked");
  });
});

describe("the reviewer", () => {
  const NOTE = write("note.txt", "half\n");

  test("sees the goal and the diff and the worker's claim, and its objection is fed back", async () => {
    const worker = [NOTE, say("Trust me."), edit("note.txt", "half", "halve")];
    const world = await createWorld({ worker, reviewer: [call("read_file", { path: "note.txt" }), verdict(false)] });

    const goal = await world.goal("write the word", "--no-memory");

    expect(goal).toMatchObject({ status: "done", evidence: "unchecked", attempts: 2, usage: { modelCalls: 7 } });
    expect(world.reviewerRequests()[1]).toMatchObject({
      text: expect.stringMatching(/write the word[\s\S]*\+half/),
      results: ["half"],
    });
    expect(world.reviewerRequests()[0].text).toContain("> Trust me");
    expect(world.workerRequests()[2].text).toContain("Call it halve.");
    expect(world.git("log", "-1", "--format=%B", goal.branch)).toMatch(
      /attempt 1: the reviewer objected[\s\S]*Sandbox: [\s\S]*Evidence: unchecked\nTree: \w+/,
    );
    expect(world.git("rev-parse", `${goal.branch}^{tree}`).trim()).toBe(goal.receipt.tree);
  });

  test("is asked about a proven result, and never about a failed check", { tags: "slow" }, async () => {
    const world = await createWorld({ worker: inEveryConversation(NOTE), reviewer: () => verdict(false) });

    expect((await world.goal("write it", ...ONCE, "--review", "--until", "false")).status).toBe("failed");
    expect(world.reviewerRequests()).toEqual([]);

    expect((await world.goal("write it", ...ONCE, "--until", "test -f note.txt")).message).toContain("Call it halve.");
    expect((await world.goal("write it", ...ONCE, "--check", "test -f note.txt")).message).toContain("Call it halve.");
  });

  test.each([
    ["only talks", () => say("Looks good, approved!"), "error"],
    ["sends a verdict that is not one", () => verdict("maybe"), "error"],
    ["cannot be reached", () => httpError(401, "authentication_error"), "credentials"],
  ])("never fails open when it %s, and the work is kept", { tags: "slow" }, async (_, reviewer, reason) => {
    const world = await createWorld({ worker: [NOTE], reviewer });

    expect(await world.goal("write the word")).toMatchObject({ reason, branch: null, changed: true });

    world.scripts.reviewer = [];
    await world.goal("retry", 1);
    expect(await world.goal("wait", 1)).toMatchObject({ status: "done", attempts: 1 });
    expect(world.workerRequests()).toHaveLength(2);
  });

  test("that the caps leave no room for means not done", async () => {
    const world = await createWorld({ worker: [NOTE] });

    expect(await world.goal("write the word", "--max-steps", 2)).toMatchObject({
      status: "failed",
      reason: "budget",
      changed: true,
    });
  });
});
