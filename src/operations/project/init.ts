import { mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { stringify } from "yaml";
import { writeFileAtomically } from "../../base/atomic-file.ts";
import { projectSettingsFile } from "../../base/config/settings.ts";
import { findProject } from "../../workspace/git/project.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { loadGoalConfig } from "../goals/goal-config.ts";
import { withProjectChecks } from "./local-checks.ts";

const EXAMPLE_CHECKS = "# checks:\n#   test: make test\n";
const OTHER_SETTINGS = `
# Ignored files that the checks need.
# copyFiles: [.env.test]

# Replaces the install command that goald chooses, and this checkout's dependencies. The project must be trusted.
# setup: npm ci
`;

/** Writes the project's settings file with the detected checks. An existing file is replaced only if it is empty. */
export async function initProject(app: App, caller: Caller) {
  const project = await findProject(caller.folder, caller.env);
  const file = projectSettingsFile(project.root);
  const config = await loadGoalConfig(app.paths, caller, project.root, { limits: {} });

  // Detection only reads files, so it needs no sandbox.
  const settings = { ...config.settings, sandbox: "off" as const, setup: undefined };
  const found = await withProjectChecks(
    app,
    caller,
    project,
    { ...config, settings },
    async ({ checks, relatedChecks }) => [...checks, ...relatedChecks],
  );
  const checks = Object.fromEntries(found.map(({ name, command }) => [name, command]));
  if (statSync(file, { throwIfNoEntry: false })?.size) return { file, created: false, checks };

  const listed = found.length ? stringify({ checks }, { lineWidth: 0 }) : EXAMPLE_CHECKS;
  mkdirSync(dirname(file), { recursive: true });
  writeFileAtomically(
    file,
    `# The commands that judge a goal's work, beside any that are detected later. Set one to \`off\` to drop it.\n${listed}${OTHER_SETTINGS}`,
  );
  return { file, created: true, checks };
}
