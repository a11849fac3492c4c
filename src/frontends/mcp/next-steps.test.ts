import { expect, test } from "vitest";
import { nextStep } from "../../base/next-step.ts";
import { formatForAgent } from "./next-steps.ts";
import { truncateJson } from "./truncate.ts";

test("a step names the server's own tool if it has one, and otherwise a command for the user", () => {
  const steps = [nextStep("To list", "list"), nextStep("To follow", "wait", 3), nextStep("To go on", "retry", 3)];

  expect(formatForAgent("It stopped.", steps).split("\n")).toEqual([
    "It stopped.",
    "To list: call list_goals",
    'To follow: call wait_for_goal with {"id":3}',
    "To go on: ask the user to run `goal retry 3`",
  ]);
});

test("the steps of a goal inside a result become part of its message", () => {
  const goal = { id: 3, message: "It failed.", nextSteps: [nextStep("To see why", "logs", 3)] };

  expect(JSON.parse(truncateJson([goal]))).toMatchObject([
    { id: 3, message: 'It failed.\nTo see why: call read_goal_log with {"id":3}' },
  ]);
});
