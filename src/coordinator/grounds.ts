import { existsSync } from "node:fs";
import type { Check, CheckResult } from "../checks/check.ts";
import { goalChecks, projectChecks } from "../checks/choose.ts";
import type { ProjectFiles } from "../checks/ecosystem.ts";
import { projectFiles } from "../checks/project-files.ts";
import type { Paths } from "../config/paths.ts";
import type { CheckPorts } from "../executors/executor.ts";
import { setupProblem } from "../queue/ending.ts";
import type { Request } from "../queue/goal.ts";
import type { Site } from "../workspace/site.ts";
import { type CheckHost, checker } from "./checking.ts";
import { installer } from "./install.ts";
import type { Records } from "./records.ts";
import { secretsOfProject } from "./secrets.ts";
import { openSite, type SiteSpec } from "./site.ts";

/** What a change is judged against, all fixed before any work: the start, its dependencies and its checks. */
export interface Grounds {
  site: Site;
  /** The tree of the snapshot. */
  start: string;
  files: ProjectFiles;
  checks: Check[];
  /** The aimed checks come from the goal's text, and not from `--until`. */
  isAimedByText: boolean;
  ports: CheckPorts;
  /** A result that is there without running anything. */
  known(check: Check, tree: string): CheckResult | undefined;
}

export type GroundsSpec = SiteSpec & {
  text: string;
  request: Pick<Request, "until" | "check"> /** More commands that must not get worse. */;
  watch?: string[];
};

export async function layGrounds(
  spec: GroundsSpec,
  host: CheckHost & Pick<Records, "addSecrets"> & { paths: Paths; folder: string },
): Promise<Grounds> {
  const { project, snapshot, settings, text, request, env } = spec;
  if (!existsSync(project.root)) throw setupProblem(`The project is no longer at ${project.root}. Move it back.`);

  const bare = await openSite(spec, host.paths, host.folder);
  host.addSecrets(secretsOfProject(bare.site));
  const start = await bare.site.repository.treeOf(snapshot.commit);
  const install = installer({ ...host, site: bare.site, start, setup: settings.setup, signal: host.signals.change });
  const { site, problem } = await install(start);
  if (problem) throw setupProblem(problem);

  const files = projectFiles(site.repository, bare.entries, site.installed, env);
  const { checks, lacking } = await goalChecks(
    { text, watch: spec.watch, ...request },
    await projectChecks(files, settings.checks),
    files,
  );
  const [kind] = lacking;
  if (kind)
    throw setupProblem(
      `No ${kind} check was found in this project. Set \`checks.${kind}\` to its command in .goal/config.yaml.`,
    );

  const { check, known } = checker(host, start, install);
  return { site, start, files, checks, isAimedByText: !request.until.length, ports: { install, check }, known };
}
