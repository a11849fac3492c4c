import { expect, test } from "vitest";
import { put, scratch } from "../../../test/support/scratch.ts";
import { formatMessage } from "../../frontends/next-steps.ts";
import { findPaths, projectFolder } from "../paths.ts";
import { loadProjectSettings, projectSettingsFile, readSettings } from "./settings.ts";
import { recordTrust, splitByTrust } from "./trust.ts";

function projectWith(settings) {
  const folder = scratch({ ".goal/config.yaml": settings });
  const paths = findPaths({ GOAL_HOME: scratch() });
  const warnings = [];
  return {
    warnings,
    record: projectFolder(paths, folder),
    change: (changed) => put(folder, { ".goal/config.yaml": changed }),
    settings: () => loadProjectSettings(paths, folder, (text, steps) => warnings.push(formatMessage(text, steps))),
    async trust() {
      const own = await readSettings(paths, projectSettingsFile(folder));
      recordTrust(paths, folder, splitByTrust(own, folder).guarded);
    },
  };
}

test("a project's check gets the network and variables only with trust, and only for the command that was read", async () => {
  const checks = { test: { command: "a", network: true }, lint: { command: "b", env: ["TOKEN"] } };
  const project = projectWith({ checks });

  expect((await project.settings()).checks).toEqual({ test: { command: "a" }, lint: { command: "b" } });
  expect(project.warnings).toEqual([expect.stringMatching(/checks\.test\.network, checks\.lint\.env.*goal trust/s)]);

  await project.trust();
  expect((await project.settings()).checks).toEqual(checks);

  project.change({ checks: { test: { command: "c", network: true } } });
  expect((await project.settings()).checks).toEqual({ test: { command: "c" } });
});

test("a record of trust that cannot be read grants nothing, and a stricter sandbox needs none", async () => {
  const project = projectWith({ setup: "npm ci", sandbox: "require" });
  await project.trust();
  put(project.record, { "trust.json": "" });

  const { setup, sandbox } = await project.settings();

  expect([setup, sandbox, project.warnings]).toEqual([undefined, "require", [expect.stringContaining("goal trust")]]);
});

test("a project may lower concurrency at once, and raise it only with trust", async () => {
  const project = projectWith({ concurrency: 1 });
  expect([(await project.settings()).concurrency, project.warnings]).toEqual([1, []]);

  project.change({ concurrency: 50 });
  expect((await project.settings()).concurrency).toBe(2);
  expect(project.warnings).toEqual([expect.stringMatching(/concurrency.*goal trust/s)]);

  await project.trust();
  expect((await project.settings()).concurrency).toBe(50);
});

test("each lower limit holds at once, and only the higher ones wait for trust", async () => {
  const project = projectWith({
    limits: { maxCost: 1, maxSteps: 999 },
    dailyCost: 2,
    permissions: { approvalLifetime: "1h" },
  });

  expect(await project.settings()).toMatchObject({
    limits: { maxCost: 1, maxSteps: 200 },
    dailyCost: 2,
    permissions: { approvalLifetime: 3_600_000 },
  });
  expect(project.warnings).toEqual([expect.stringMatching(/^Skipped limits\.maxSteps in/)]);

  await project.trust();
  expect(await project.settings()).toMatchObject({ limits: { maxCost: 1, maxSteps: 999 }, dailyCost: 2 });
});

test.each([
  [{ permissions: { deny: ["Bash(rm *)"] } }, 'Did you mean "run_command"'],
  [{ permissions: { ask: ["mcp__db"] } }, 'Did you mean "mcp__db__*"'],
  [{ hooks: { beforeTool: [{ match: "edit_file|write-file", command: "a" }] } }, 'Did you mean "write_file"'],
])("%j names no tool, and is refused", async (settings, message) => {
  await expect(projectWith(settings).settings()).rejects.toThrow(message);
});
