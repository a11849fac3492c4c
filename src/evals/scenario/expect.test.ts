import { expect, test } from "vitest";
import { findUnmetExpectations } from "./expect.ts";

const NOTHING = { goal: {}, events: [], logLacks: [], requests: {}, files: {}, home: {} };
const SEEN = {
  goal: { subtasks: [{ id: "a" }] },
  events: [{ type: "goal.started" }, { type: "goal.ended" }],
  requests: [{ role: "worker", text: "fix the port" }],
  files: { "a.txt": null },
  home: {},
};
const asked = (role, wanted) => ({ requests: { [role]: { lastHas: [], lastLacks: [], ...wanted } } });

test.each([
  [{ goal: { subtasks: [] } }, "goal.subtasks has a length of 1, not 0"],
  [{ events: SEEN.events.toReversed() }, 'there is no event {"type":"goal.started"} after the one before it'],
  [{ logLacks: ["ended"] }, 'the log holds "ended"'],
  [{ files: { "a.txt": "*" } }, 'files.a.txt is null, not "*"'],
  [asked("worker", { count: 2 }), "the worker's requests number 1, not 2"],
  [asked("worker", { lastHas: ["host"] }), `the worker's last request lacks "host"`],
  [asked("worker", { lastLacks: ["port"] }), `the worker's last request holds "port"`],
  [asked("reviewer", { lastLacks: ["port"] }), "the reviewer made no request"],
])("%j is unmet, and says how", (expected, problem) => {
  expect(findUnmetExpectations({ ...NOTHING, ...expected }, SEEN)).toEqual([problem]);
});
