import { diagnose } from "../checks/diagnose.ts";
import { summariseFailure } from "../checks/explain.ts";
import { secretNames } from "../config/environment.ts";
import { HOW_TO_SET_A_MODEL } from "../config/model-choice.ts";
import { counted, formatDuration } from "../config/units.ts";
import type { Grounds } from "../coordinator/grounds.ts";
import { surroundingsOf } from "../coordinator/surroundings.ts";
import { loadExtensions } from "../extensions/load.ts";
import { openModel } from "../providers/open-model.ts";
import type { Circumstances } from "../queue/goal.ts";
import { detectSandbox, sandboxRefusal } from "../sandbox/detect.ts";
import { readFile } from "../tools/read-file.ts";
import { definitionOf } from "../tools/tool.ts";
import { redactor } from "../trace/redact.ts";
import { userGit } from "../workspace/git.ts";
import { findProject, type Project } from "../workspace/project.ts";
import type { Caller } from "./caller.ts";
import { allSecretsOf, circumstancesOf, secretsOf } from "./circumstances.ts";
import { withOwnChecks } from "./grounds.ts";

export interface Diagnosis {
  name: string;
  /** `warn`: goals can run, with a limit that the message names. */
  status: "ok" | "warn" | "fail";
  message: string;
}

type Tell = (name: string, status: Diagnosis["status"], message: string) => void;

const OLDEST_GIT = [2, 32] as const;
const MODEL_PATIENCE_MS = 5 * 60_000;

/** Tries everything that a goal needs, for real, and says how to mend what fails. */
export async function doctor(caller: Caller, show: (diagnosis: Diagnosis) => void) {
  const results: Diagnosis[] = [];
  let redact = redactor([]);
  const tell: Tell = (name, status, message) => {
    const diagnosis = { name, status, message: redact(message) };
    results.push(diagnosis);
    show(diagnosis);
  };
  const attempt = <Result>(name: string, work: Promise<Result>) =>
    work.catch((error: Error) => tell(name, "fail", error.message));

  const project = await attempt("git", tryGit(caller, tell));
  const circumstances = await attempt(
    "settings",
    circumstancesOf(caller, project?.root ?? caller.folder, { limits: {} }),
  );
  if (circumstances) {
    redact = redactor(Object.values(secretsOf(caller, circumstances)));
    const mayRun = trySandbox(circumstances, tell);
    if (project && mayRun)
      await attempt(
        "checks",
        withOwnChecks(caller, project, circumstances, (grounds) => tryChecks(grounds, tell)),
      );
    await attempt("mcp", tryServers(caller, circumstances, tell));
    await attempt("model", tryModel(caller, circumstances, tell));
  }
  return { passed: results.every(({ status }) => status !== "fail"), results };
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
  else
    tell(
      "sandbox",
      "warn",
      "bubblewrap without overlays, so dependencies are copied. Version 0.11 or later is quicker.",
    );
  return !refusal;
}

async function tryChecks(grounds: Grounds, tell: Tell): Promise<void> {
  const { checks, start, ports } = grounds;
  if (!checks.length)
    tell(
      "checks",
      "warn",
      "None found, so results cannot be checked. Name some under `checks`; `goal init` starts the file.",
    );

  for (const check of checks) {
    const result = await ports.check(check, start);
    const cause = diagnose(check, result, await surroundingsOf(grounds));
    const took = `in a fresh workspace (${formatDuration(result.durationMs)})`;

    if (cause) tell(check.name, "fail", cause);
    else if (result.passed && !result.empty) tell(check.name, "ok", `\`${check.command}\` passes ${took}`);
    else tell(check.name, "warn", `${summariseFailure(check, result)} ${took}`);
  }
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
    AbortSignal.timeout(MODEL_PATIENCE_MS),
  );

  if (!message.calls.some(({ name, args }) => name === readFile.name && readFile.schema.safeParse(args).success)) {
    const said = JSON.stringify(message.text.slice(0, 100));
    return tell(
      "model",
      "fail",
      `${choice.spec} answered ${said} and made no valid tool call. Choose a model that can call tools, and see that its server and chat template support them.`,
    );
  }
  if (usage.costUsd !== null) return tell("model", "ok", `${choice.spec} made a tool call`);
  tell(
    "model",
    "warn",
    `${choice.spec} made a tool call. Its price is unknown, so --max-cost cannot hold it; if it is not free, set \`models.${choice.spec}.price\`.`,
  );
}
