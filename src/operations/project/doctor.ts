import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { readFileTool } from "../../agent/tools/read-file.ts";
import { toToolDefinition } from "../../agent/tools/tool.ts";
import { explainAssumedPrice } from "../../base/config/billing.ts";
import { listSecretNames } from "../../base/config/environment.ts";
import { HOW_TO_SET_A_MODEL } from "../../base/config/model-choice.ts";
import { listCredentialVariables } from "../../base/config/providers.ts";
import { loadUserSettings } from "../../base/config/settings.ts";
import { errorMessage, nextStepsOf } from "../../base/errors.ts";
import { loadExtensions } from "../../base/extensions/load.ts";
import { type NextStep, nextStep } from "../../base/next-step.ts";
import { isWithin, type Paths } from "../../base/paths.ts";
import { formatCount } from "../../base/units.ts";
import type { CheckContext } from "../../coordinator/setup/check-context.ts";
import { describeLocalOnlyFiles } from "../../coordinator/setup/local-only-files.ts";
import { openModel } from "../../models/open-model.ts";
import { listWorkers } from "../../state/queue/fleet.ts";
import type { GoalConfig } from "../../state/queue/goal.ts";
import { createRedactor } from "../../state/trace/redact.ts";
import { userGit } from "../../workspace/git/git.ts";
import { findProject, type Project } from "../../workspace/git/project.ts";
import type { OverlayFolders } from "../../workspace/sandbox/bubblewrap/probe.ts";
import { detectSandbox, explainSandboxRefusal } from "../../workspace/sandbox/detect.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { readDaemonStatus } from "../daemon-client/lifecycle.ts";
import { loadGoalConfig, readSecrets, resolveSecrets } from "../goals/goal-config.ts";
import { diagnoseChecks } from "./doctor-checks.ts";
import { withProjectChecks } from "./local-checks.ts";

export interface Diagnosis {
  name: string;
  /** `warn` means that goals can run, with a limitation that the message describes. */
  status: "ok" | "warn" | "fail";
  message: string;
  nextSteps: NextStep[];
}

export type Report = (name: string, status: Diagnosis["status"], message: string, nextSteps?: NextStep[]) => void;

const MIN_GIT_VERSION = [2, 32] as const;
const MODEL_TIMEOUT_MS = 5 * 60_000;

/** Tries everything that a goal needs, including the checks and one model call, and says how to fix what fails. */
export async function runDoctor(app: App, caller: Caller, show: (diagnosis: Diagnosis) => void) {
  const results: Diagnosis[] = [];
  let redact = createRedactor([]);
  const report: Report = (name, status, message, nextSteps = []) => {
    const diagnosis = { name, status, message: redact(message), nextSteps };
    results.push(diagnosis);
    show(diagnosis);
  };

  const project = await diagnoseGit(caller, report).catch(reportFailure("git", report));
  const root = project?.root ?? caller.folder;
  const config = await loadGoalConfig(app.paths, caller, root, { limits: {} }).catch(reportFailure("settings", report));
  let hasRunChecks = false;
  if (config) {
    redact = createRedactor(Object.values(readSecrets(app.paths, caller, config)));
    hasRunChecks = await diagnoseSettings(app, caller, project, config, report);
  }

  // Goals can run once nothing fails. `ready` also needs checks, each of which was seen to run to its end.
  const passed = results.every(({ status }) => status !== "fail");
  return { passed, ready: passed && hasRunChecks, results };
}

const reportFailure = (name: string, report: Report) => (error: unknown) =>
  void report(name, "fail", errorMessage(error), nextStepsOf(error));

/** Returns whether each check ran to its end. */
async function diagnoseSettings(
  app: App,
  caller: Caller,
  project: Project | undefined,
  config: GoalConfig,
  report: Report,
): Promise<boolean> {
  const { fleet } = await loadUserSettings(app.paths);
  if (fleet) await diagnoseFleet(app, fleet, report).catch(reportFailure("fleet", report));
  const reportWorkerNeed = fleet ? downgradeFailures(report) : report;

  const folders = { state: app.paths.state, project: project?.root ?? caller.folder };
  const mayRun = diagnoseSandbox(config, folders, reportWorkerNeed);
  let hasRunChecks = false;
  if (project && mayRun) {
    const watch: Caller["watch"] = (event) =>
      event.type === "warning" && report("checks", "warn", event.message, event.nextSteps);
    await withProjectChecks(app, { ...caller, watch }, project, config, async (checkContext) => {
      if (fleet) diagnoseLocalOnlyFiles(app.paths, checkContext, report);
      hasRunChecks = await diagnoseChecks(checkContext, reportWorkerNeed);
    }).catch(reportFailure("checks", reportWorkerNeed));
  }

  diagnoseAgents(config, project?.root ?? caller.folder, reportWorkerNeed);
  await diagnoseMcpServers(app.paths, caller, config, report).catch(reportFailure("mcp", report));
  await diagnoseModel(app.paths, caller, config, reportWorkerNeed).catch(reportFailure("model", reportWorkerNeed));
  return hasRunChecks;
}

/** Turns failures into warnings. Fleet workers have their own sandbox, tools and keys, so a lack here stops no goal. */
function downgradeFailures(report: Report): Report {
  return (name, status, message, nextSteps = []) => {
    if (status !== "fail") return report(name, status, message, nextSteps);
    report(name, "warn", `On this machine: ${message} Goals use the workers' own.`, [
      ...nextSteps,
      nextStep("To check a worker, run this on its machine", "doctor"),
    ]);
  };
}

/** Checks the fleet's broker, and lists the workers. Only a running daemon knows which workers are alive. */
async function diagnoseFleet(app: App, url: string, report: Report): Promise<void> {
  const { formatBrokerAddress, openBroker } = await import("../../state/queue/broker.ts");
  const broker = await openBroker(url, () => {});
  await broker.close();

  const server = `${formatBrokerAddress(url)} answers`;
  if (!(await readDaemonStatus(app.paths)).running)
    return report("fleet", "warn", `${server}, but only a running daemon knows its workers.`, [
      nextStep("To start the daemon", "startDaemon"),
    ]);

  const workers = listWorkers(app.store).filter(({ draining }) => !draining);
  if (!workers.length) {
    const message = `${server}, but no worker is alive, so goals will wait. daemon.log names any that were refused.`;
    return report("fleet", "warn", message, [nextStep("To start one", "startWorker")]);
  }

  const names = workers.map(({ name, labels }) => (labels.length ? `${name} (${labels.join(", ")})` : name));
  report("fleet", "ok", `${server}, with ${formatCount(workers.length, "worker")}: ${names.join(", ")}`);
}

function diagnoseLocalOnlyFiles(paths: Paths, { workspaceConfig }: CheckContext, report: Report): void {
  // Files in the state folder were made by `setup`, which workers also run.
  const state = realpathSync(paths.state);
  const message = describeLocalOnlyFiles(workspaceConfig.installed.filter(({ from }) => !isWithin(from, state)));
  if (message) report("fleet", "warn", message);
}

/** Checks that each outside agent's program exists. It does not run them, because that could cost money. */
function diagnoseAgents({ settings, env }: GoalConfig, root: string, report: Report): void {
  for (const [name, { command }] of Object.entries(settings.agents ?? {})) {
    const isPath = command.includes("/");
    const folders = isPath ? [root] : (env.PATH ?? "").split(":");
    const program = folders.map((folder) => resolve(root, folder, command)).find(isExecutableFile);

    const problem = isPath ? "is no program that can be run" : "is not on your PATH";
    if (program) report(`agent ${name}`, "ok", program);
    else
      report(`agent ${name}`, "fail", `\`${command}\` ${problem}. Install it, or correct \`agents.${name}.command\`.`);
  }
}

function isExecutableFile(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

async function diagnoseGit({ folder, env }: Caller, report: Report): Promise<Project> {
  const version = await userGit("/", env)(["--version"]);
  const [major = 0, minor = 0] = (/\d+\.\d+/.exec(version)?.[0] ?? "").split(".").map(Number);
  if (major === MIN_GIT_VERSION[0] ? minor < MIN_GIT_VERSION[1] : major < MIN_GIT_VERSION[0]) {
    throw new Error(`${version} is too old. Install git ${MIN_GIT_VERSION.join(".")} or later.`);
  }

  const project = await findProject(folder, env);
  if (project.git) report("git", "ok", `${version}; the project is ${project.root}`);
  else report("git", "warn", `${project.root} is no git repository. Goals work, but leave no branch.`);
  return project;
}

function diagnoseSandbox(
  { settings, env, mayRunUnconfined }: GoalConfig,
  folders: OverlayFolders,
  report: Report,
): boolean {
  const sandbox = detectSandbox(settings.sandbox, env.PATH, folders);
  const refusal = explainSandboxRefusal(sandbox, settings.sandbox, mayRunUnconfined);

  if (refusal) report("sandbox", "fail", refusal.message, refusal.nextSteps);
  else report("sandbox", sandbox.health.status, sandbox.health.text);
  return !refusal;
}

async function diagnoseMcpServers(paths: Paths, caller: Caller, config: GoalConfig, report: Report): Promise<void> {
  const { env, settings } = config;
  if (!Object.keys(settings.mcpServers ?? {}).length) return;

  const wanted = listSecretNames({ model: null, fallbackModels: [], otherModels: [], settings });
  const secrets = await resolveSecrets(paths, caller, config, wanted);

  const { startMcpServers } = await import("../../agent/tools/mcp/index.ts");
  const host = { env, secrets, redact: createRedactor(Object.values(secrets)), signal: caller.signal };
  const servers = await startMcpServers(settings.mcpServers ?? {}, host);
  await Promise.all(servers.map((server) => server.close()));

  for (const { name, tools, isRunning, problem } of servers) {
    const offer = `${formatCount(tools.length, "tool")}: ${tools.map((tool) => tool.name).join(", ") || "none"}`;
    if (problem) report(`mcp ${name}`, isRunning ? "warn" : "fail", problem);
    else report(`mcp ${name}`, "ok", offer);
  }
}

async function diagnoseModel(paths: Paths, caller: Caller, config: GoalConfig, report: Report): Promise<void> {
  const { model: choice } = config;
  if (!choice) return report("model", "warn", `None, so only the fixers and --run can work. ${HOW_TO_SET_A_MODEL}.`);

  const secrets = await resolveSecrets(paths, caller, config, listCredentialVariables(choice));
  const { models } = await loadExtensions(config.settings.modules, {}, caller.signal);
  const model = await openModel(choice, secrets, models);
  const { message, usage } = await model.complete(
    {
      system: "You act only through tools.",
      messages: [{ role: "user", text: "Read the file README.md." }],
      tools: [toToolDefinition(readFileTool)],
      maxOutputTokens: Math.min(8192, model.maxOutputTokens),
    },
    AbortSignal.any([caller.signal, AbortSignal.timeout(MODEL_TIMEOUT_MS)]),
  );

  const isValid = message.calls.some(
    ({ name, args }) => name === readFileTool.name && readFileTool.schema.safeParse(args).success,
  );
  if (!isValid) {
    const reply = JSON.stringify(message.text.slice(0, 100));
    const advice = "Choose a model that can call tools, and see that its server and chat template support them.";
    return report("model", "fail", `${choice.spec} answered ${reply} and made no valid tool call. ${advice}`);
  }
  if (usage.assumedUsd === undefined) return report("model", "ok", `${choice.spec} made a tool call`);
  report("model", "warn", `${choice.spec} made a tool call. ${explainAssumedPrice(choice.spec)}`);
}
