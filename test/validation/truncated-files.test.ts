import { expect, test } from "vitest";
import { edit, inEveryConversation, shell, write } from "../support/projects.ts";
import { call, createWorld, expectDone } from "../support/world.ts";

const LOG = `teh log\n${Array.from({ length: 899 }, (_, i) => `- Entry ${i}\n`).join("")}`;
const files = { "log.md": LOG };
const FIX_TYPO = ["fix the typo", "--until", "! grep -q teh log.md", "--attempts", 1];

test("a partial read that is written back is refused, and the worker can go on", async () => {
  const steps = [
    () => call("read_file", { path: "log.md" }),
    ({ results }) => write("log.md", results[0].replace("teh", "the").replace(/\[lines.*/, "")),
    () => edit("log.md", "teh", "the"),
  ];
  const world = await createWorld({ files, worker: (request) => steps[request.turn]?.(request) });

  const goal = await world.goal(...FIX_TYPO);

  expect(world.workerRequests()[2].results[1]).toContain("would delete 500 lines");
  expect(world.fileOf(goal, "log.md")).toBe(LOG.replace("teh", "the"));
});

test("a command may cut a file only if the goal asks for it or its check needs it", { tags: "slow" }, async () => {
  const world = await createWorld({ files, worker: inEveryConversation(shell("sed -i 's/teh/the/; 101,$d' log.md")) });

  expect(await world.goal(...FIX_TYPO)).toMatchObject({
    status: "failed",
    message: expect.stringContaining("log.md loses 800 lines"),
  });

  const needed = await world.goal("make the check pass", "--until", "test $(wc -l < log.md) -le 100");
  expectDone(needed);
  expect(world.reviewerRequests().at(-1).text).toContain("log.md loses 800 lines");

  expectDone(await world.goal("delete the old entries"));
});
