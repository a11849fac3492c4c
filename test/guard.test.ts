// How the guard works with the reviewer and with what the user adds to a goal. Its rules have unit tests.
import { expect, test } from "vitest";
import { everyTime, typeScriptProject, WRONG, write } from "./support/projects.ts";
import { call, expectDone, world } from "./support/world.ts";

const SUPPRESSED = `// @ts-expect-error the vendor's types are wrong\n${WRONG}`;

test("a non-null assertion goes to the reviewer, and is rejected where there is none", async () => {
  const pop = (mark) => `export const top = (stack: number[]): number => (stack.length ? stack.pop()${mark} : -1);\n`;
  const worker = everyTime(write("src/top.ts", pop("!")));
  const w = await world({ ...typeScriptProject({ "src/top.ts": pop("") }), worker });

  const unread = await w.goal("fix type errors", "--attempts", 1, "--no-review");
  expect(unread.message).toContain("no reviewer reads this change");

  expectDone(await w.goal("retry", unread.id, "--review").then(() => w.goal("wait", unread.id)));
  expect(w.reviewerRequests()[0].text).toContain("hides a reported error with a non-null assertion");

  const replayed = await w.goal("fix type errors");
  expect(replayed).toMatchObject({ status: "done", cache: { learned: 1 } });
});

test("a retry's note permits a suppression", async () => {
  const w = await world({ ...typeScriptProject(), worker: everyTime(write("src/port.ts", SUPPRESSED)) });
  const { id, status } = await w.goal("fix type errors", "--attempts", 1);
  expect(status).toBe("failed");

  await w.goal("retry", id, "a ts-expect-error is fine there");
  expectDone(await w.goal("wait", id));
});

test.each([
  ["yes", "done"],
  ["no", "failed"],
])("answering %s to a request for a suppression ends as %s", async (answer, status) => {
  const ask = call("ask_user", { question: "The vendor's types are wrong. May I add a @ts-expect-error?" });
  const w = await world({ ...typeScriptProject(), worker: [ask, write("src/port.ts", SUPPRESSED)] });
  const { id } = await w.goal("fix type errors", "--attempts", 1);

  await w.goal("answer", id, answer);
  expect((await w.goal("wait", id)).status).toBe(status);
});

test("a test in a language with no grammar may not be gutted", async () => {
  const files = { "add_test.awk": "BEGIN { exit 1 + 2 != 4 }\n" };
  const w = await world({ files, worker: everyTime(write("add_test.awk", "BEGIN { }\n")) });

  const goal = await w.goal("mend the sum", "--until", "cat *.awk | awk -f -", "--attempts", 1);
  expect(goal.message).toContain("add_test.awk is changed, and is a test");
});
