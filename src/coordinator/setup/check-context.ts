import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { listAllowedHosts } from "../../agent/policy/network.ts";
import type { CheckPorts } from "../../attempt/ports.ts";
import { nextStep } from "../../base/next-step.ts";
import type { Paths } from "../../base/paths.ts";
import { findSecretsInGoalCommands } from "../../base/secrets/command.ts";
import { listBuildCaches } from "../../checks/build-cache.ts";
import type { Check, CheckResult } from "../../checks/check.ts";
import { diagnoseSetupProblem } from "../../checks/diagnose.ts";
import { createDiagnosisContext } from "../../checks/diagnosis-context.ts";
import type { ProjectFiles } from "../../checks/ecosystem.ts";
import { isDependencyFile } from "../../checks/file-kinds.ts";
import type { Install } from "../../checks/install.ts";
import { canNarrow } from "../../checks/narrow.ts";
import { activateEnvironment, createProjectFiles } from "../../checks/project-files.ts";
import { listProjectChecks, selectGoalChecks } from "../../checks/select-checks.ts";
import { setupProblem } from "../../state/queue/ending.ts";
import type { GoalRequest } from "../../state/queue/goal.ts";
import { withInstalledPrograms } from "../../workspace/command.ts";
import { findRegistries } from "../../workspace/network/registries.ts";
import { readableWarnings } from "../../workspace/sandbox/readable.ts";
import { isIsolated, type Sandbox } from "../../workspace/sandbox/sandbox.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";
import { type CheckPortDeps, createCheckPort } from "../ports/check.ts";
import type { GoalWriter } from "../ports/goal-writer.ts";
import { createInstallPort, explainUndeclared, type InstallDeps } from "../ports/install.ts";
import type { RemoteExecution, RemoteInstall } from "../ports/remote.ts";
import {
  describeLocalOnlyFiles,
  diagnoseLocalOnlyFile,
  findLocalOnlyInstructions,
  requireFleetCompatible,
} from "./local-only-files.ts";
import { mayLack, missingDependenciesProblem } from "./missing-dependencies.ts";
import { readProjectSecrets } from "./project-secrets.ts";
import { createWorkspaceConfig, type WorkspaceConfigSpec } from "./workspace-config.ts";

/**
 * What a change is judged against: the starting tree, its dependencies and its checks. All are fixed before any work.
 */
export interface CheckContext {
  workspaceConfig: WorkspaceConfig;
  /** The kind of sandbox that the checks run in, on this machine or on a worker. */
  sandbox: Sandbox["kind"];
  /** The hash of the snapshot's tree. */
  start: string;
  files: ProjectFiles;
  checks: Check[];
  /** The checks that never run whole. `narrowToRelated` gives what runs in their place for a change. */
  relatedChecks: Check[];
  /** The aimed checks come from the goal's text, and not from `--until`. */
  isAimedByText: boolean;
  ports: CheckPorts;
  /** Returns a stored result, and never runs the check. */
  findResult(check: Check, tree: string): CheckResult | undefined;
  /** How the check last did before a goal's work, on any tree. Undefined if that is unknown or may not be used. */
  findLatestBaseline(check: Check): Pick<CheckResult, "passed" | "durationMs"> | undefined;
  /** For a check that fails at the start: explains why it cannot run at all. Undefined for an ordinary failure. */
  diagnose(check: Check, result: CheckResult): Promise<string | undefined>;
  /** Halts if a check failed on the starting tree because the dependencies are not installed. */
  requireDependencies?(result: CheckResult): Promise<void>;
}

export type CheckContextSpec = WorkspaceConfigSpec & {
  text: string;
  request: Pick<GoalRequest, "until" | "check">;
  /** Additional commands whose results must not get worse. */
  watch?: string[];
  /** The goal starts from another goal's result, so its starting tree is not the user's own code. */
  isChained?: boolean;
  mayInstall?: boolean;
};

type CheckContextDeps = CheckPortDeps &
  Pick<GoalWriter, "addSecrets"> &
  Pick<WorkspaceConfig, "folder" | "spares"> &
  Pick<InstallDeps, "confirmInstall" | "dependencyGate" | "isUsersChange"> & { paths: Paths };
type PreparedChecks = Pick<
  CheckContext,
  "workspaceConfig" | "sandbox" | "files" | "checks" | "diagnose" | "requireDependencies"
> &
  Pick<CheckPorts, "install">;
/** The starting tree, before its dependencies are installed. */
type StartTree = Omit<Awaited<ReturnType<typeof createWorkspaceConfig>>, "warnings">;

const READABLE_IGNORED_WARNING =
  "The fleet's workers go by `readable` in their own settings, not by this machine's or the project's.";

export const detectMovedProject = ({ root }: WorkspaceConfigSpec["project"]) =>
  existsSync(root) ? undefined : setupProblem(`The project is no longer at ${root}. Move it back.`);

export async function createCheckContext(given: CheckContextSpec, deps: CheckContextDeps): Promise<CheckContext> {
  // With `setup`, dependencies come from that command and not from the checkout.
  const spec = given.settings.setup ? given : { ...given, env: activateEnvironment(given.project.root, given.env) };
  const { project, settings, request } = spec;
  const moved = detectMovedProject(project);
  if (moved) throw moved;

  // With a fleet, this machine only reads and searches files, so it needs no sandbox.
  const opened = await createWorkspaceConfig(
    deps.remote ? { ...spec, mayRunUnconfined: true, settings: { ...settings, sandbox: "auto" } } : spec,
    deps.paths,
    deps.folder,
    deps.spares,
  );
  deps.addSecrets([
    ...readProjectSecrets(project.root, opened.workspaceConfig.secretFiles),
    ...findSecretsInGoalCommands(spec),
  ]);
  const { start } = opened;
  for (const message of opened.warnings) deps.record({ type: "warning", message });

  // Only the user's own code may write to the shared tool caches. An eval trial has private caches, so any tree may.
  const mayFillCache = (tree: string) => Boolean(spec.trial) || (tree === start && !spec.isChained);

  const registries = findRegistries({
    env: spec.env,
    secrets: deps.secrets,
    project: project.root,
  });
  const workspaceConfig = { ...opened.workspaceConfig, mayFillCache, registries };
  const startTree = { workspaceConfig, start, entries: opened.entries };
  const prepared = await (deps.remote
    ? prepareRemote(spec, deps, startTree, deps.remote)
    : prepareLocal(spec, deps, startTree));
  const { check, runAhead, findResult, findLatestBaseline } = createCheckPort(deps, {
    start,
    install: prepared.install,
    slots: deps.remote || !mayRunSideBySide(prepared) ? 1 : Math.min(settings.concurrency, availableParallelism()),
  });
  const relatedChecks = prepared.checks.filter(({ role, runsRelated }) => runsRelated && role === "watched");
  const unknown = relatedChecks.find((each) => !canNarrow(each));
  if (unknown)
    throw setupProblem(
      `\`checks.${unknown.name}.related\` needs a runner that goald can give files to, and \`${unknown.command}\` has none. Take it out.`,
    );
  return {
    workspaceConfig: prepared.workspaceConfig,
    sandbox: prepared.sandbox,
    start,
    files: prepared.files,
    checks: prepared.checks.filter((each) => !relatedChecks.includes(each)),
    relatedChecks,
    isAimedByText: !request.until.length,
    ports: {
      install: prepared.install,
      explainUndeclared: (tree) => explainUndeclared(workspaceConfig, deps.dependencyGate, tree),
      runAhead,
      findResult,
      async check(each, tree, options) {
        const result = await check(each, tree, options);
        if (tree === start && !result.passed) await prepared.requireDependencies?.(result);
        return result;
      },
    },
    findResult,
    findLatestBaseline: (each) => findLatestBaseline(each, prepared.workspaceConfig),
    diagnose: prepared.diagnose,
    requireDependencies: prepared.requireDependencies,
  };
}

/** Without isolation, two checks could share a port or a file. A build cache serves only one run at a time. */
const mayRunSideBySide = ({ workspaceConfig, files }: PreparedChecks) =>
  isIsolated(workspaceConfig.sandbox) && !listBuildCaches(files.paths).length;

async function prepareRemote(
  { settings, env }: CheckContextSpec,
  { signals, record }: CheckContextDeps,
  { workspaceConfig: localConfig, start, entries }: StartTree,
  remote: RemoteExecution,
): Promise<PreparedChecks> {
  const files = createProjectFiles(localConfig.repository, entries, [], env);
  await requireFleetCompatible(localConfig, files);

  const localOnly = localConfig.installed;
  const warning = describeLocalOnlyFiles([...localOnly, ...findLocalOnlyInstructions(localConfig, entries)]);
  if (warning) record({ type: "warning", message: warning });
  if (settings.readable?.length) record({ type: "warning", message: READABLE_IGNORED_WARNING });

  const { checks, sandbox } = await remote.setUp(signals.start);
  const workspaceConfig = { ...localConfig, installed: [] };

  const changesDependencies = async (tree: string) =>
    (await localConfig.repository.changes(start, tree)).some(({ path }) => isDependencyFile(path));
  const installed = new Map<string, RemoteInstall>([[start, { tree: start }]]);
  const install = async (tree: string) => {
    const result =
      installed.get(tree) ??
      ((await changesDependencies(tree)) ? await remote.install(tree, signals.change) : { tree });
    installed.set(tree, result);
    return { workspaceConfig, ...result };
  };
  return {
    workspaceConfig,
    sandbox,
    files,
    checks,
    install,
    diagnose: async (check, result) =>
      diagnoseLocalOnlyFile(check, result, localOnly) ?? remote.diagnose(check, result, signals.start),
  };
}

async function prepareLocal(
  spec: CheckContextSpec,
  deps: CheckContextDeps,
  { workspaceConfig: localConfig, start, entries }: StartTree,
): Promise<PreparedChecks> {
  const { settings, text, request, env } = spec;
  for (const message of readableWarnings(localConfig)) deps.record({ type: "warning", message });

  const { repository, sandbox } = localConfig;
  const inCheckout = createProjectFiles(repository, entries, localConfig.installed, env);
  const { install, findNotInstalled } = await createInstallPort({
    record: deps.record,
    workspaceConfig: localConfig,
    start,
    head: spec.snapshot.head,
    files: inCheckout,
    setup: settings.setup,
    hosts: listAllowedHosts(settings.permissions),
    mayInstall: Boolean(spec.mayInstall),
    confirmInstall: deps.confirmInstall,
    dependencyGate: deps.dependencyGate,
    isUsersChange: deps.isUsersChange,
    signal: deps.signals.change,
  });
  const { workspaceConfig } = await install(start);

  // Without consent to install, a goal still runs if its checks do not need the dependencies.
  async function requireInstalled(isNeeded: (install: Install) => boolean): Promise<void> {
    const missing = await findNotInstalled(isNeeded);
    if (missing.length) throw missingDependenciesProblem(missing, sandbox);
  }

  const installedEnv = withInstalledPrograms({ ...env, ...workspaceConfig.stores });
  const files =
    workspaceConfig === localConfig
      ? inCheckout
      : createProjectFiles(repository, entries, workspaceConfig.installed, installedEnv);
  const { checks, missingKinds } = await selectGoalChecks(
    { text, watch: spec.watch, until: request.until, check: request.check },
    await listProjectChecks(files, settings.checks),
    files,
  );
  const [kind] = missingKinds;
  // Some checks are detected only once their tool is installed.
  if (kind) await requireInstalled(() => true);
  if (kind)
    throw setupProblem(
      `No ${kind} check was found in this project. Set \`checks.${kind}\` to its command in .goal/config.yaml.`,
      [nextStep("To create that file", "init")],
    );

  return {
    workspaceConfig,
    sandbox: workspaceConfig.sandbox.kind,
    files,
    checks,
    install,
    requireDependencies: (result) => requireInstalled((each) => mayLack(result, each)),
    diagnose: async (check, result) =>
      diagnoseSetupProblem(check, result, await createDiagnosisContext({ workspaceConfig, files, checks })),
  };
}
