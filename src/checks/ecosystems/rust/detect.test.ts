import { expect, test } from "vitest";
import { fakeProjectFiles } from "../../../../test/support/toolchains.ts";
import { listProjectChecks, selectGoalChecks } from "../../select-checks.ts";

async function runsClippy(text, files = {}, configured = {}) {
  const project = fakeProjectFiles({ "Cargo.toml": "", ...files }, { programs: ["cargo-clippy"] });
  const projectChecks = await listProjectChecks(project, configured);
  const { checks } = await selectGoalChecks({ text, until: [], check: [] }, projectChecks, project);
  return checks.some(({ command }) => command.startsWith("cargo clippy"));
}

test("a project that does not use Clippy gets it only on request", async () => {
  expect(await runsClippy("fix failing tests")).toBe(false);
  expect(await runsClippy("fix lint")).toBe(true);
  expect(await runsClippy("fix failing tests", {}, { lint: { timeout: 60_000 } })).toBe(true);
});

test.each([
  { "clippy.toml": "" },
  { "Cargo.toml": '[lints.clippy]\npedantic = "warn"\n' },
  { ".github/workflows/ci.yml": "jobs:\n  lint:\n    steps:\n      - run: cargo clippy\n" },
])("every goal runs Clippy in a project with %j", async (files) => {
  expect(await runsClippy("fix failing tests", files)).toBe(true);
});
