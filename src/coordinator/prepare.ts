import { existsSync } from "node:fs";
import type { Check } from "../checks/check.ts";
import { goalChecks, projectChecks } from "../checks/choose.ts";
import type { ProjectFiles } from "../checks/ecosystem.ts";
import { projectFiles } from "../checks/project-files.ts";
import type { Ports } from "../executors/executor.ts";
import { setupProblem } from "../queue/ending.ts";
import type { Goal } from "../queue/goal.ts";
import type { Site } from "../workspace/site.ts";
import { checker } from "./checking.ts";
import { installer } from "./install.ts";
import { asker } from "./model.ts";
import type { Assignment, Records } from "./records.ts";
import { openSite } from "./site.ts";

/** A goal with its site, checks and ports in place. */
export interface Run {
  goal: Goal;
  site: Site;
  /** The tree of the goal's snapshot. */
  start: string;
  files: ProjectFiles;
  checks: Check[];
  ports: Ports;
  records: Records;
}

/** A fix that is on disk when the time runs out gets this much longer to be validated. */
const GRACE_MS = 2 * 60_000;

export async function prepare(assignment: Assignment, records: Records, folder: string): Promise<Run> {
  const { goal, paths, secrets, signal } = assignment;
  const { project, snapshot, settings, request, env } = goal.spec;
  const { record, redact, checkpoints, clock } = records;
  if (!existsSync(project.root))
    throw setupProblem(`The project is no longer at ${project.root}. Move it back, or queue the goal anew.`);

  const deadline = AbortSignal.any([signal, clock.deadline()]);
  const lastCall = AbortSignal.any([signal, clock.deadline(GRACE_MS)]);
  const bare = await openSite(goal.spec, paths, folder);
  const start = await bare.site.repository.treeOf(snapshot.commit);

  const install = installer({ site: bare.site, start, setup: settings.setup, secrets, signal: deadline, record });
  const { site, problem } = await install(start);
  if (problem) throw setupProblem(problem);

  const files = projectFiles(site.repository, bare.entries, site.installed, env);
  const { checks, lacking } = await goalChecks(
    { text: goal.text, ...request },
    await projectChecks(files, settings.checks),
    files,
  );
  if (lacking[0]) {
    throw setupProblem(
      `This project has no ${lacking[0]} check that goald can find. Set \`checks.${lacking[0]}\` to its command in .goal/config.yaml.`,
    );
  }

  const check = checker(assignment, records, {
    start,
    install,
    signalFor: (phase) => (phase === "start" ? deadline : lastCall),
  });
  const ports = { install, check, ask: asker(assignment, records), checkpoints, record, redact, signal, deadline };
  return { goal, site, start, files, checks, ports, records };
}
