import { expect, test } from "vitest";
import { fakeProjectFiles } from "../../test/support/toolchains.ts";
import { listProjectChecks, selectGoalChecks } from "./select-checks.ts";

test("--check covers the whole project, although the goal's text narrows the same check to a folder", async () => {
  const project = fakeProjectFiles({ "api/a.ts": "", "web/b.ts": "" });
  const projectChecks = await listProjectChecks(project, { typecheck: { command: "tsc", network: true } });
  const goal = { text: "fix type errors in api", until: [], check: ["tsc", "tsc"] };

  expect((await selectGoalChecks(goal, projectChecks, project)).checks).toMatchObject([
    { command: "tsc", role: "until", scope: ["api"] },
    { command: "tsc", role: "required", scope: [], network: true },
  ]);
});
