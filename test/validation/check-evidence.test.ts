import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { testedProject } from "../support/projects.ts";
import { scratch } from "../support/scratch.ts";
import { createWorld } from "../support/world.ts";

const BREAK_SUM = "sed -i.bak 's/+/-/' lib.js; rm lib.js.bak";
const once = (world, command, ...more) => world.goal("tidy up", "--attempts", 1, "--run", command, ...more);
const unchecked = (reason) => ({
  status: "done",
  evidence: "unchecked",
  receipt: { notChecked: expect.arrayContaining([expect.stringContaining(reason)]) },
});

test("named checks add to the detected ones, and `off` drops one", { tags: "slow" }, async () => {
  const world = await createWorld({ ...testedProject(), settings: { checks: { lint: "node --check lib.js" } } });
  expect((await once(world, BREAK_SUM)).message).toMatch(/`npm test` has 1 new failure/);

  world.configure({ checks: { lint: "node --check lib.js", test: "off" } });
  expect(await once(world, BREAK_SUM)).toMatchObject({ status: "done", checks: [{ name: "lint" }] });
});

test("a command of several lines fails when its first line does", async () => {
  const lines = "grep -q good a.txt && true\ntrue";
  const world = await createWorld({ files: { "a.txt": "good\n" } });
  expect((await once(world, "echo bad > a.txt", "--check", lines)).status).toBe("failed");

  world.configure({ setup: "echo no registry; false\ntrue" });
  expect(await once(world, "touch b")).toMatchObject({
    reason: "setup",
    message: expect.stringContaining("no registry"),
  });
});

describe("with a check that is already failing", () => {
  const files = { "a.js": "good;\n" };
  const NEW_FAILURE = "grep -q good a.js || echo 'FAILED test_checkout'";

  test.each([
    ["an old error with a line number", "echo 'a.js:1: error: old'"],
    ["more output than is kept", "echo FAILED test_old; yes $(printf %01000d 0) | head -c 35000000 | grep ''"],
  ])("a new failure is rejected after %s", { tags: "slow" }, async (_, old) => {
    const world = await createWorld({
      files,
      settings: { checks: { test: `(set +e; ${old}); ${NEW_FAILURE}; exit 1` } },
    });

    expect((await once(world, "echo 'bad;' > a.js")).message).toContain("FAILED test_checkout");
  });

  test("a runner that stops at its first failure is no evidence, and neither is the linter beside it", {
    tags: "slow",
  }, async () => {
    const checks = {
      lint: "node --check a.js",
      test: "sh test.sh",
    };
    const runner = "node --check a.js && printf '  ✓ first\\n  1) old\\n'; exit 1";
    const world = await createWorld({ files: { ...files, "test.sh": runner }, settings: { checks } });

    expect(await once(world, "echo 'bad;' > a.js")).toMatchObject(
      unchecked("does not show whether it checked everything"),
    );
  });

  test("other tests do not vouch for a file that the stopped runner reads too", { tags: "slow" }, async () => {
    const checks = {
      test: "node --check a.js && node old.js",
      "test-syntax": "node --check a.js && node --check b.js",
    };
    const world = await createWorld({
      files: { ...files, "b.js": "good;\n", "old.js": "console.log('FAILED old'); process.exit(1);\n" },
      settings: { checks },
    });

    expect(await once(world, "echo 'bad;' > a.js")).toMatchObject(unchecked("its failures could hide a new one"));
    expect((await once(world, "echo 'bad;' > b.js")).evidence).toBe("checked");
  });

  test("a runner that goes on is evidence, unless the failing test now fails in another way", {
    tags: "slow",
  }, async () => {
    const old = `import { equal } from "node:assert"; import { test } from "node:test"; import { rate } from "../rate.js";
      test("old", () => equal(rate, 0));`;
    const world = await createWorld(testedProject({ "rate.js": "export const rate = 1;\n", "test/old.test.js": old }));

    expect((await once(world, "echo '// Sums' >> lib.js")).evidence).toBe("checked");
    expect(await once(world, "echo 'export const rate = 2;' > rate.js")).toMatchObject(unchecked("with other output"));
  });
});

test("`checked` needs every changed source file to be read, but no document beside them", {
  tags: "slow",
}, async () => {
  const world = await createWorld(testedProject({ "ruby/sum.rb": "1 + 1\n" }));
  const comment = "echo '// Sums' >> lib.js";

  expect((await once(world, `${comment}; echo Sums > NOTES.md`)).evidence).toBe("checked");
  expect(await once(world, `${comment}; echo 1 > ruby/sum.rb`)).toMatchObject(unchecked("seen to read ruby/sum.rb."));
  expect(await once(world, `${comment}; rm ruby/sum.rb`)).toMatchObject(unchecked("seen to read ruby/sum.rb."));
  expect((await once(world, "echo 1 > ruby/sum.rb", "--require", "checked")).status).toBe("failed");
});

test.for([
  ["quotes the broken line", "node --test"],
  ["prints nothing", "node main.js 2> /dev/null"],
])("`checked` needs each of many files to be read by a check that %s", { tags: "slow" }, async ([, command]) => {
  const names = ["a", "b", "c", "d", "e", "f"];
  const files = {
    ...Object.fromEntries([...names, "unread"].map((name) => [`src/${name}.js`, "export {};\n"])),
    "main.js": names.map((name) => `import "./src/${name}.js";\n`).join(""),
    "test/main.test.js": 'import "../main.js";\n',
  };
  const world = await createWorld({ ...testedProject(files), settings: { checks: { test: command } } });
  const change = (glob) => `for file in ${glob}; do echo '// Note' >> $file; done`;

  expect((await once(world, change("src/?.js"))).evidence).toBe("checked");
  expect(await once(world, change("src/*.js"))).toMatchObject(unchecked("seen to read src/unread.js."));
});

test("a check that the change made flaky is a regression, and one that was flaky before is not", {
  tags: "slow",
}, async () => {
  const log = join(scratch(), "log");
  const everyOtherRun = `echo >> ${log}; test $(($(wc -l < ${log}) % 2)) -eq 0`;
  const flakyWithFile = `if test -f a; then ${everyOtherRun}; fi`;
  const world = await createWorld({ settings: { sandbox: "off", checks: { test: flakyWithFile } } });
  const rejected = { message: expect.stringContaining("only with the change") };

  // The second attempt gives the same files, and must not profit from the first one's passing rerun.
  expect(await world.goal("tidy up", "--attempts", 2, "--run", "touch a")).toMatchObject(rejected);

  world.configure({ sandbox: "off" });
  writeFileSync(log, "");
  expect(await once(world, "touch a", "--check", flakyWithFile)).toMatchObject(rejected);

  world.configure({ sandbox: "off", checks: { test: everyOtherRun } });
  writeFileSync(log, "\n");
  expect(await once(world, "touch a")).toMatchObject({
    status: "done",
    receipt: { notes: [expect.stringMatching(/^Flaky/)] },
  });
});

test("asking for eslint-disable permits its form for one line, but not the other way round", {
  tags: "slow",
}, async () => {
  const world = await createWorld(testedProject());
  const add = (text, comment) => world.goal(text, "--attempts", 1, "--run", `echo '${comment}' >> lib.js`);

  expect((await add("add an eslint-disable comment", "// eslint-disable-next-line")).status).toBe("done");
  expect((await add("add an eslint-disable-next-line comment", "/* eslint-disable */")).status).toBe("failed");
});

describe("proof", () => {
  test("does not come from a test that fails on every second or third run", async () => {
    const log = join(scratch(), "log");
    const world = await createWorld();

    for (const period of [2, 3]) {
      writeFileSync(log, "");
      world.configure({
        sandbox: "off",
        checks: { test: `echo >> ${log}; test $(($(wc -l < ${log}) % ${period})) -ne 1` },
      });
      const { status, receipt } = await world.goal("fix failing tests", "--run", "touch a");
      expect([status, receipt.proof, receipt.notes]).toEqual(["done", [], [expect.stringMatching(/^Flaky/)]]);
    }
  });

  test("does not come from an earlier goal's baseline", { tags: "slow" }, async () => {
    const typecheck = "grep -q fresh node_modules/client/types || { echo 'a.ts:1: error: stale'; exit 1; }";
    const world = await createWorld({ files: { "a.ts": "a\n" }, settings: { checks: { typecheck } } });
    world.put({ "node_modules/client/types": "stale\n" });
    expect((await world.goal("fix type errors", "--attempts", 1, "--run", "touch b")).status).toBe("failed");

    world.put({ "node_modules/client/types": "fresh\n" });
    expect((await world.goal("fix type errors", "--run", "touch b")).reason).toBe("already_met");
  });
});
