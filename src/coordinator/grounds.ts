import { existsSync } from "node:fs";
import type { Check, CheckResult } from "../checks/check.ts";
import { goalChecks, projectChecks } from "../checks/choose.ts";
import { diagnose } from "../checks/diagnose.ts";
import type { ProjectFiles } from "../checks/ecosystem.ts";
import { projectFiles } from "../checks/project-files.ts";
import type { Paths } from "../config/paths.ts";
import type { CheckPorts } from "../executors/executor.ts";
import { setupProblem } from "../queue/ending.ts";
import type { Request } from "../queue/goal.ts";
import type { Sandbox } from "../sandbox/detect.ts";
import { secretsInCommands } from "../secrets/command.ts";
import type { Site } from "../workspace/site.ts";
import { readableWarnings } from "../workspace/site-view.ts";
import { type CheckHost, checker } from "./checking.ts";
import { installer } from "./install.ts";
import { describeLeftBehind, diagnoseLeftBehind, instructionsLeftBehind, requireFitForFleet } from "./left-behind.ts";
import type { Records } from "./records.ts";
import type { Remote } from "./remote.ts";
import { secretsOfProject } from "./secrets.ts";
import { openSite, type SiteSpec } from "./site.ts";
import { surroundingsOf } from "./surroundings.ts";

/** What a change is judged against, all fixed before any work: the start, its dependencies and its checks. */
export interface Grounds {
  site: Site;
  /** What the checks run in, wherever that is. */
  sandbox: Sandbox["kind"];
  /** The tree of the snapshot. */
  start: string;
  files: ProjectFiles;
  checks: Check[];
  /** The aimed checks come from the goal's text, and not from `--until`. */
  isAimedByText: boolean;
  ports: CheckPorts;
  /** A result that is there without running anything. */
  known(check: Check, tree: string): CheckResult | undefined;
  /** Why a check that fails at the start cannot run at all, if so. */
  diagnose(check: Check, result: CheckResult): Promise<string | undefined>;
}

export type GroundsSpec = SiteSpec & {
  text: string;
  request: Pick<Request, "until" | "check">;
  /** More commands that must not get worse. */
  watch?: string[];
  /** It starts from another goal's result, which is not the user's own code. */
  isChained?: boolean;
};

type Host = CheckHost & Pick<Records, "addSecrets"> & Pick<Site, "folder" | "spares"> & { paths: Paths };
type Laid = Pick<Grounds, "site" | "sandbox" | "files" | "checks" | "diagnose"> & Pick<CheckPorts, "install">;
type Bare = Awaited<ReturnType<typeof openSite>>;

const READABLE_STAYS =
  "The fleet's workers go by `readable` in their own settings, not by this machine's or the project's.";

export const movedProject = ({ root }: SiteSpec["project"]) =>
  existsSync(root) ? undefined : setupProblem(`The project is no longer at ${root}. Move it back.`);

export async function layGrounds(spec: GroundsSpec, host: Host): Promise<Grounds> {
  const { project, settings, request } = spec;
  const moved = movedProject(project);
  if (moved) throw moved;

  // With other machines to run the commands, this one only searches, and can do without a sandbox.
  const opened = await openSite(
    host.remote ? { ...spec, mayRunUnconfined: true, settings: { ...settings, sandbox: "auto" } } : spec,
    host.paths,
    host.folder,
    host.spares,
  );
  host.addSecrets([...secretsOfProject(project.root, opened.site.secretFiles), ...secretsInCommands(spec)]);
  const { start } = opened;
  for (const message of opened.warnings) host.record({ type: "warning", message });

  // The caches of a trial are its own, and no goal reads them.
  const mayFillCache = (tree: string) => Boolean(spec.trial) || (tree === start && !spec.isChained);

  const bare = { ...opened, site: { ...opened.site, mayFillCache } };
  const { install, ...laid } = await (host.remote
    ? layElsewhere(spec, host, bare, host.remote)
    : layHere(spec, host, bare));
  const { check, known } = checker(host, start, install);
  return { ...laid, start, isAimedByText: !request.until.length, ports: { install, check }, known };
}

async function layElsewhere(
  { settings, env }: GroundsSpec,
  { signals, record }: Host,
  bare: Bare,
  remote: Remote,
): Promise<Laid> {
  const files = projectFiles(bare.site.repository, bare.entries, [], env);
  await requireFitForFleet(bare.site, files);

  const leftBehind = bare.site.installed;
  const warning = describeLeftBehind([...leftBehind, ...instructionsLeftBehind(bare.site, bare.entries)]);
  if (warning) record({ type: "warning", message: warning });
  if (settings.readable?.length) record({ type: "warning", message: READABLE_STAYS });

  const { checks, sandbox } = await remote.survey(signals.start);
  const site = { ...bare.site, installed: [] };

  const installed = new Map([[bare.start, { tree: bare.start }]]);
  const install = async (tree: string) => {
    const result = installed.get(tree) ?? (settings.setup ? await remote.install(tree, signals.change) : { tree });
    installed.set(tree, result);
    return { site, ...result };
  };
  return {
    site,
    sandbox,
    files,
    checks,
    install,
    diagnose: async (check, result) =>
      diagnoseLeftBehind(check, result, leftBehind) ?? remote.diagnose(check, result, signals.start),
  };
}

async function layHere(spec: GroundsSpec, host: Host, { start, ...bare }: Bare): Promise<Laid> {
  const { settings, text, request, env } = spec;
  for (const message of readableWarnings(bare.site)) host.record({ type: "warning", message });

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
      `No ${kind} check was found in this project. Run \`goal init\`, then set \`checks.${kind}\` to its command in .goal/config.yaml.`,
    );

  const laid = { site, sandbox: site.sandbox.kind, files, checks };
  return { ...laid, install, diagnose: async (check, result) => diagnose(check, result, await surroundingsOf(laid)) };
}
