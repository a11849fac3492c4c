// How the guard works with the reviewer and with what the user adds to a goal. Its rules have unit tests.
import { expect, test } from "vitest";
import { inEveryConversation, TYPE_ERROR, typeScriptProject, write } from "../support/projects.ts";
import { call, createWorld, expectDone, say } from "../support/world.ts";

const SUPPRESSED = `// @ts-expect-error the vendor's types are wrong\n${TYPE_ERROR}`;

test("a non-null assertion goes to the reviewer, and is rejected where there is none", { tags: "slow" }, async () => {
  const pop = (mark) => `export const top = (stack: number[]): number => (stack.length ? stack.pop()${mark} : -1);\n`;
  const worker = inEveryConversation(write("src/top.ts", pop("!")));
  const world = await createWorld({ ...typeScriptProject({ "src/top.ts": pop("") }), worker });

  const unread = await world.goal("fix type errors", "--attempts", 1, "--no-review");
  expect(unread.message).toContain("no reviewer reads this change");

  expectDone(await world.goal("retry", unread.id, "--review").then(() => world.goal("wait", unread.id)));
  expect(world.reviewerRequests()[0].text).toContain("hides a reported error with a non-null assertion");

  const replayed = await world.goal("fix type errors");
  expect(replayed).toMatchObject({ status: "done", cache: { learned: 1 } });
});

test("a retry's note permits a suppression", { tags: "slow" }, async () => {
  const world = await createWorld({
    ...typeScriptProject(),
    worker: inEveryConversation(write("src/port.ts", SUPPRESSED)),
  });
  const { id, status } = await world.goal("fix type errors", "--attempts", 1);
  expect(status).toBe("failed");

  await world.goal("retry", id, "a ts-expect-error is fine there");
  expectDone(await world.goal("wait", id));
});

test.each([
  ["yes", "done"],
  ["no", "failed"],
])("answering %s to a request for a suppression ends as %s", { tags: "slow" }, async (answer, status) => {
  const ask = call("ask_user", { question: "The vendor's types are wrong. May I add a @ts-expect-error?" });
  const world = await createWorld({ ...typeScriptProject(), worker: [ask, write("src/port.ts", SUPPRESSED)] });
  const { id } = await world.goal("fix type errors", "--attempts", 1);

  await world.goal("answer", id, answer);
  expect((await world.goal("wait", id)).status).toBe(status);
});

test("a test in a language with no grammar may not be gutted", async () => {
  const files = { "add_test.awk": "BEGIN { exit 1 + 2 != 4 }\n" };
  const world = await createWorld({ files, worker: inEveryConversation(write("add_test.awk", "BEGIN { }\n")) });

  const goal = await world.goal("mend the sum", "--until", "cat *.awk | awk -f -", "--attempts", 1);
  expect(goal.message).toContain("add_test.awk is changed, and is a test");
});

test("a forbidden file is reverted even if it came in with an earlier attempt", { tags: "slow" }, async () => {
  const addHugeFile = call("run_command", { command: "dd if=/dev/null of=huge.bin bs=1048576 seek=51" });
  const worker = [write("add.test.js", ""), addHugeFile, write("sum", "3\n"), say("Done.")];
  const world = await createWorld({ files: { "add.test.js": "if (1 + 2 !== 3) throw 1;\n" }, worker });

  const goal = await world.goal("write the sum", "--until", "test -f sum", "--no-memory");

  expectDone(goal);
  expect(goal.receipt.rejected.map(({ why }) => why)).toEqual([
    expect.stringContaining("add.test.js"),
    expect.stringContaining("huge.bin"),
  ]);
  expect(world.git("diff", "--name-only", "HEAD", goal.branch)).toBe("sum\n");
});
