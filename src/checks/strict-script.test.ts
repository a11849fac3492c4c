import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { makeScriptStrict } from "./strict-script.ts";

const run = async (script, marks) =>
  spawnSync("bash", ["-c", await makeScriptStrict(script, marks)], { encoding: "utf8" });

test.each([
  ["(exit 3)\ntrue", 3],
  ["(exit 3); true", 3],
  ["(exit 3) && true\ntrue", 3],
  ["! true\ntrue", 1],
  ["false # why\n# more\nexit 0\n", 1],
  ["echo é😀\nfalse && true\ntrue", 1],
  ["test a = \\\n  b\ntrue", 1],
  ["for x in a b; do\n  test $x = b\ndone", 1],
  ["grep -q b <<EOF\na\nEOF\ntrue", 1],
  ["(exit 3) 2>&1 | tee /dev/null", 3],
  ["true && (exit 3) | tail -1 > /dev/null", 3],
  ["cd . && ls missing 2>&1 | tail -1", 2],
  ["! (echo error; exit 1) | grep -q error", 1],
  ["found=$(exit 1); true", 1],
  ["found=$(grep a missing); true", 1],
  ["true; found=$(grep a /dev/null)", 1],
  ['count=$(echo a | grep -c a); test "$count" = 0', 1],
  ["(exit 3)\nstatus=$?\ntrue\nexit $status", 3],
])("%j fails with %i", async (script, status) => {
  expect((await run(script)).status).toBe(status);
});

test.each([
  "true\ntrue\n",
  "false || true\ntrue",
  "false ||\n  true",
  "false; test $? -eq 1",
  "if false; then\n  false\nfi\ntrue",
  "yes | grep -q y",
  "(echo found; exit 1) | grep -q found",
  'count=$(grep -c a /dev/null); test "$count" = 0',
  'found="$(echo b | grep a)" # none\ntest -z "$found"',
  "sleep 0 &\nwait",
  "set +e\nfalse\ntrue",
  "cd /\nname=a\ntest $PWD$name = /a",
  "for x in 1 2; do test $x = 2 && break; true; done",
])("%j passes", async (script) => {
  expect(await run(script)).toMatchObject({ status: 0, stderr: "" });
});

test("heredocs and quoted lines are left as they are", async () => {
  expect((await run("cat <<EOF | cat\na; b\nc\nEOF\necho 'd\ne'")).stdout).toBe("a; b\nc\nd\ne\n");
});

test("the marks tell whether the last command was reached", async () => {
  const marks = { beforeFirst: "echo first", beforeLast: "echo last" };

  expect((await run("false\ntrue", marks)).stdout).toBe("first\n");
  expect((await run("true\nfalse", marks)).stdout).toBe("first\nlast\n");
});
