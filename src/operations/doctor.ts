import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type Check, type CheckResult, describeFinding, problemsOf } from "../checks/check.ts";
import { diagnose } from "../checks/diagnose.ts";
import { summariseFailure } from "../checks/explain.ts";
import { explainAssumedPrice } from "../config/billing.ts";
import { secretNames } from "../config/environment.ts";
import { HOW_TO_SET_A_MODEL } from "../config/model-choice.ts";
import { isWithin } from "../config/paths.ts";
import { printable } from "../config/printable.ts";
import { userSettings } from "../config/settings.ts";
import { counted, formatDuration } from "../config/units.ts";
import { messageOf } from "../config/user-error.ts";
import type { Grounds } from "../coordinator/grounds.ts";
import { describeLeftBehind } from "../coordinator/left-behind.ts";
import { surroundingsOf } from "../coordinator/surroundings.ts";
import { loadExtensions } from "../extensions/load.ts";
import { openModel } from "../providers/open-model.ts";
import { listWorkers } from "../queue/fleet.ts";
import type { Circumstances } from "../queue/goal.ts";
import { detectSandbox, sandboxRefusal } from "../sandbox/detect.ts";
import { readFile } from "../tools/read-file.ts";
import { definitionOf } from "../tools/tool.ts";
import { redactor } from "../trace/redact.ts";
import { userGit } from "../workspace/git.ts";
import { findProject, type Project } from "../workspace/project.ts";
import type { Caller } from "./caller.ts";
import { allSecretsOf, circumstancesOf, secretsOf } from "./circumstances.ts";
import { daemonStatus } from "./daemon.ts";
import { withOwnChecks } from "./grounds.ts";

export interface Diagnosis {
  name: string;
  /** `warn`: goals can run, with a limit that the message names. */
  status: "ok" | "warn" | "fail";
  message: string;
}

type Tell = (name: string, status: Diagnosis["status"], message: string) => void;

const MAX_PROBLEM_LENGTH = 300;
const OLDEST_GIT = [2, 32] as const;
const MODEL_PATIENCE_MS = 5 * 60_000;

const NO_OVERLAYS = "bubblewrap without overlays, so dependencies are copied. Version 0.11 or later is quicker.";
const NO_CHECKS = "None found, so results cannot be checked. Name some under `checks`; `goal init` starts the file.";

/** Tries everything that a goal needs, for real, and says how to mend what fails. */
export async function doctor(caller: Caller, show: (diagnosis: Diagnosis) => void) {
  const results: Diagnosis[] = [];
  let redact = redactor([]);
  const tell: Tell = (name, status, message) => {
    const diagnosis = { name, status, message: redact(message) };
    results.push(diagnosis);
    show(diagnosis);
  };

  const project = await tryGit(caller, tell).catch(failing("git", tell));
  const root = project?.root ?? caller.folder;
  const circumstances = await circumstancesOf(caller, root, { limits: {} }).catch(failing("settings", tell));
  if (circumstances) {
    redact = redactor(Object.values(secretsOf(caller, circumstances)));
    await trySettings(caller, project, circumstances, tell);
  }
  return { passed: results.every(({ status }) => status !== "fail"), results };
}

const failing = (name: string, tell: Tell) => (error: unknown) => void tell(name, "fail", messageOf(error));

async function trySettings(caller: Caller, project: Project | undefined, circumstances: Circumstances, tell: Tell) {
  const { fleet } = await userSettings(caller.paths);
  if (fleet) await tryFleet(caller, fleet, tell).catch(failing("fleet", tell));
  const tellOfWork = fleet ? forWorkers(tell) : tell;

  const mayRun = trySandbox(circumstances, tellOfWork);
  if (project && mayRun) {
    const watch: Caller["watch"] = (event) => event.type === "warning" && tell("checks", "warn", event.message);
    await withOwnChecks({ ...caller, watch }, project, circumstances, async (grounds) => {
      if (fleet) tellLeftBehind(caller, grounds, tell);
      await tryChecks(grounds, tellOfWork);
    }).catch(failing("checks", tellOfWork));
  }

  tryAgents(circumstances, project?.root ?? caller.folder, tellOfWork);
  await tryServers(caller, circumstances, tell).catch(failing("mcp", tell));
  await tryModel(caller, circumstances, tellOfWork).catch(failing("model", tellOfWork));
}

/** For what a fleet's workers bring themselves, so that its lack here stops no goal. */
function forWorkers(tell: Tell): Tell {
  return (name, status, message) => {
    if (status !== "fail") return tell(name, status, message);
    tell(name, "warn", `On this machine: ${message} Goals use the workers' own, so run \`goal doctor\` there.`);
  };
}

/** Only the daemon hears from workers, so without it they are unknown. */
async function tryFleet(caller: Caller, url: string, tell: Tell): Promise<void> {
  const { addressOf, openEngine } = await import("../fleet/engine.ts");
  const engine = await openEngine(url, () => {});
  await engine.close();

  const server = `${addressOf(url)} answers`;
  if (!(await daemonStatus(caller)).running)
    return tell("fleet", "warn", `${server}. To see its workers, start the daemon with: goal daemon start`);

  const workers = listWorkers(caller.store).filter(({ draining }) => !draining);
  if (!workers.length) {
    const cure = "Start one with `goal worker --connect <url>`; daemon.log names any that were refused.";
    return tell("fleet", "warn", `${server}, but no worker is alive, so goals will wait. ${cure}`);
  }

  const names = workers.map(({ name, labels }) => (labels.length ? `${name} (${labels.join(", ")})` : name));
  tell("fleet", "ok", `${server}, with ${counted(workers.length, "worker")}: ${names.join(", ")}`);
}

function tellLeftBehind({ paths }: Caller, { site }: Grounds, tell: Tell): void {
  // What lies in the state folder was made by `setup`, which workers run too.
  const state = realpathSync(paths.state);
  const message = describeLeftBehind(site.installed.filter(({ from }) => !isWithin(from, state)));
  if (message) tell("fleet", "warn", message);
}

/** It does not start them, since that could cost money. */
function tryAgents({ settings, env }: Circumstances, root: string, tell: Tell): void {
  for (const [name, { command }] of Object.entries(settings.agents ?? {})) {
    const isPath = command.includes("/");
    const folders = isPath ? [root] : (env.PATH ?? "").split(":");
    const program = folders.map((folder) => resolve(root, folder, command)).find(isProgram);

    const problem = isPath ? "is no program that can be run" : "is not on your PATH";
    if (program) tell(`agent ${name}`, "ok", program);
    else tell(`agent ${name}`, "fail", `\`${command}\` ${problem}. Install it, or correct \`agents.${name}.command\`.`);
  }
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

async function tryGit({ folder, env }: Caller, tell: Tell): Promise<Project> {
  const version = await userGit("/", env)(["--version"]);
  const [major = 0, minor = 0] = (/\d+\.\d+/.exec(version)?.[0] ?? "").split(".").map(Number);
  if (major === OLDEST_GIT[0] ? minor < OLDEST_GIT[1] : major < OLDEST_GIT[0]) {
    throw new Error(`${version} is too old. Install git ${OLDEST_GIT.join(".")} or later.`);
  }

  const project = await findProject(folder, env);
  if (project.git) tell("git", "ok", `${version}; the project is ${project.root}`);
  else tell("git", "warn", `${project.root} is no git repository. Goals work, but leave no branch.`);
  return project;
}

function trySandbox({ settings, env, mayRunUnconfined }: Circumstances, tell: Tell): boolean {
  const sandbox = detectSandbox(settings.sandbox, env.PATH);
  const refusal = sandboxRefusal(sandbox, settings.sandbox, mayRunUnconfined);

  if (refusal) tell("sandbox", "fail", refusal);
  else if (sandbox.kind === "none") tell("sandbox", "warn", `None: ${sandbox.why}. Commands run with your own rights.`);
  else if (sandbox.kind === "wrapper") tell("sandbox", "ok", `Commands are wrapped in ${sandbox.command.join(" ")}`);
  else if (sandbox.overlay) tell("sandbox", "ok", "bubblewrap, with overlays for dependencies");
  else tell("sandbox", "warn", NO_OVERLAYS);
  return !refusal;
}

async function tryChecks(grounds: Grounds, tell: Tell): Promise<void> {
  const { checks, start, ports } = grounds;
  if (!checks.length) tell("checks", "warn", NO_CHECKS);

  for (const check of checks) {
    const result = await ports.check(check, start);
    const cause = diagnose(check, result, await surroundingsOf(grounds));
    const took = `in a fresh workspace (${formatDuration(result.durationMs)})`;

    if (cause) tell(check.name, "fail", cause);
    else if (result.passed && !result.empty) tell(check.name, "ok", `\`${check.command}\` passes ${took}`);
    else tell(check.name, "warn", `${summariseFailure(check, result)} ${took}${firstProblem(check, result)}`);
  }
}

/** A check that passes in the user's shell may fail here, often for lack of an ignored file, and this says why. */
function firstProblem(check: Check, result: CheckResult): string {
  if (result.passed || result.timedOut) return "";
  const [problem] = problemsOf(check, result);
  const shown = problem ? describeFinding(problem) : (result.output.trim().split("\n").at(-1) ?? "");
  return shown && `: ${printable(shown).replace(/\s+/g, " ").trim().slice(0, MAX_PROBLEM_LENGTH)}`;
}

async function tryServers(caller: Caller, circumstances: Circumstances, tell: Tell): Promise<void> {
  const { env, settings } = circumstances;
  if (!Object.keys(settings.mcpServers ?? {}).length) return;

  const wanted = secretNames({ model: null, fallbackModels: [], otherModels: [], settings });
  const secrets = await allSecretsOf(caller, circumstances, wanted);

  const { startServers } = await import("../tools/mcp/index.ts");
  const host = { env, secrets, redact: redactor(Object.values(secrets)), signal: caller.signal };
  const servers = await startServers(settings.mcpServers ?? {}, host);
  await Promise.all(servers.map((server) => server.close()));

  for (const { name, tools, isRunning, problem } of servers) {
    const offer = `${counted(tools.length, "tool")}: ${tools.map((tool) => tool.name).join(", ") || "none"}`;
    if (problem) tell(`mcp ${name}`, isRunning ? "warn" : "fail", problem);
    else tell(`mcp ${name}`, "ok", offer);
  }
}

async function tryModel(caller: Caller, circumstances: Circumstances, tell: Tell): Promise<void> {
  const { model: choice } = circumstances;
  if (!choice) return tell("model", "warn", `None, so only the fixers and --run can work. ${HOW_TO_SET_A_MODEL}.`);

  const variable = choice.keyVariable ?? "";
  const key = (await allSecretsOf(caller, circumstances, [variable]))[variable];
  const { models } = await loadExtensions(circumstances.settings.modules, {}, caller.signal);
  const model = await openModel(choice, key, models);
  const { message, usage } = await model.complete(
    {
      system: "You act only through tools.",
      messages: [{ role: "user", text: "Read the file README.md." }],
      tools: [definitionOf(readFile)],
      maxOutputTokens: Math.min(2048, model.maxOutputTokens),
    },
    AbortSignal.any([caller.signal, AbortSignal.timeout(MODEL_PATIENCE_MS)]),
  );

  const isValid = message.calls.some(
    ({ name, args }) => name === readFile.name && readFile.schema.safeParse(args).success,
  );
  if (!isValid) {
    const said = JSON.stringify(message.text.slice(0, 100));
    const cure = "Choose a model that can call tools, and see that its server and chat template support them.";
    return tell("model", "fail", `${choice.spec} answered ${said} and made no valid tool call. ${cure}`);
  }
  if (usage.assumedUsd === undefined) return tell("model", "ok", `${choice.spec} made a tool call`);
  tell("model", "warn", `${choice.spec} made a tool call. ${explainAssumedPrice(choice.spec)}`);
}
