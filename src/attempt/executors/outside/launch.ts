import { writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { isSecretFileAllowed } from "../../../agent/policy/authorise.ts";
import { pickVariables } from "../../../base/config/environment.ts";
import type { OutsideAgent } from "../../../base/config/settings.ts";
import { truncateMiddle } from "../../../base/text.ts";
import { MAX_TIMER_MS } from "../../../base/units.ts";
import type { RunOptions } from "../../../workspace/command.ts";
import { tryStat } from "../../../workspace/sandbox/host-files.ts";
import type { ProcessResult } from "../../../workspace/sandbox/process.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import type { AttemptPorts } from "../../ports.ts";
import type { ExecutorResult } from "../executor.ts";
import { copyAgentFiles, getHomeVariables } from "./home.ts";

/** How an agent's run went, according to the agent. */
export type AgentReport = Pick<ExecutorResult, "report" | "ending">;

/** An agent that is ready to start in a workspace. */
export interface AgentLauncher {
  name: string;
  args: string[];
  /** The project's root as the agent sees it. */
  root: string;
  /** The files in the agent's home that hold a login which it cannot renew. */
  logins: string[];
  /** Writes a file outside the project, and returns the path at which the agent finds it. */
  writeTempFile(name: string, text: string): string;
  run(options: Partial<Pick<RunOptions, "args" | "input" | "pipes" | "signal">>): Promise<ProcessResult>;
  /** Masks secrets and then truncates. In the other order, half of a key would not be recognised. */
  shorten(text: string): string;
}

const MAX_REPORT_LENGTH = 2000;
const COMMAND_NOT_FOUND = 127;

export async function createLauncher(
  name: string,
  agent: OutsideAgent,
  workspace: Workspace,
  { agents, gate, deadline, record, redact }: Pick<AttemptPorts, "agents" | "gate" | "deadline" | "record" | "redact">,
): Promise<AgentLauncher> {
  const { config } = workspace;
  const agentPaths = config.sandbox.paths(workspace);
  const agentHome = await config.sandbox.prepareHome(workspace, deadline);
  const home = await copyAgentFiles(workspace.home, config.env.HOME, agent.files);
  agents.addSecrets(home.secrets);
  const agentSecrets = pickVariables(agents.secrets, (variable) => agent.env.includes(variable));

  // Scripts that the arguments name must be visible in the sandbox, as in `node /opt/agent/main.js`.
  const scripts = agent.args.filter((arg) => isAbsolute(arg) && tryStat(arg)?.isFile());

  // This is only a warning, because people list several ways to sign in and use one.
  const missing = [...(Object.keys(agentSecrets).length ? [] : agent.env), ...home.missing.map((path) => `~/${path}`)];
  if (missing.length)
    record({ type: "warning", message: `The agent ${name} runs without ${missing.join(", ")}: not found.` });

  return {
    name,
    args: agent.args,
    root: agentPaths.root,
    logins: home.logins,
    shorten: (text) => truncateMiddle(redact(text.trim()), MAX_REPORT_LENGTH),

    writeTempFile(file, text) {
      writeFileSync(join(workspace.tmp, `.goal-${file}`), text);
      return join(agentPaths.tmp, `.goal-${file}`);
    },

    run: ({ args = agent.args, signal = deadline, ...streams }) =>
      workspace.run('exec "$@"', {
        ...streams,
        args: [agent.command, ...args],
        env: { ...agentSecrets, ...getHomeVariables(agentHome, config.env) },
        show: { programs: [agent.command, ...scripts], readable: scripts },
        blank: config.secretFiles.filter((path) => !isSecretFileAllowed(path, gate.permissions)),
        network: true,
        // The agent needs no timeout of its own, because `signal` enforces the goal's time limit.
        timeoutMs: MAX_TIMER_MS,
        signal,
      }),
  };
}

export function reportUnexpectedExit(
  { name, shorten, logins }: AgentLauncher,
  { exitCode, output }: ProcessResult,
): AgentReport {
  if (exitCode === COMMAND_NOT_FOUND) {
    const report = `The agent ${name} could not be started. Install it on your PATH, or correct agents.${name}.command.`;
    return { report: `${report}\n${shorten(output)}`.trim(), ending: "refused" };
  }

  const how = exitCode === null ? "was killed" : `exited with ${exitCode}`;
  const expired = logins.map(
    (path) => `It cannot renew its copy of ~/${path}. If that login has expired, run the agent once yourself.`,
  );
  return { report: [`The agent ${name} ${how}.`, shorten(output), ...expired].join("\n").trim(), ending: "failed" };
}
