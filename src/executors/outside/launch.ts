import { writeFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { pick } from "../../config/environment.ts";
import type { OutsideAgent } from "../../config/settings.ts";
import { LONGEST_TIMER_MS } from "../../config/units.ts";
import { isOpened } from "../../policy/authorise.ts";
import { statsAt } from "../../sandbox/host-files.ts";
import { clip } from "../../sandbox/output.ts";
import type { ProcessResult } from "../../sandbox/process.ts";
import type { CommandOptions } from "../../workspace/command.ts";
import { homeInSandbox, makeScratchHome, scratchHome } from "../../workspace/scratch-home.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Ports, Work } from "../executor.ts";
import { fillHome, homeVariables } from "./home.ts";

/** How an agent's run went, by its own word. */
export type Account = Pick<Work, "report" | "ending">;

/** An agent that is ready to start in a workspace. */
export interface Launch {
  name: string;
  args: string[];
  /** The project's root as the agent sees it. */
  root: string;
  /** Writes a file outside the project, and returns the path at which the agent finds it. */
  lend(name: string, text: string): string;
  run(options: Partial<Pick<CommandOptions, "args" | "input" | "pipes" | "signal">>): Promise<ProcessResult>;
  /** Masks secrets before it shortens, since half a key is not recognised. */
  shorten(text: string): string;
}

const LONGEST_REPORT = 2000;
const NOT_FOUND = 127;

export async function prepareLaunch(
  name: string,
  agent: OutsideAgent,
  workspace: Workspace,
  { agents, authority, deadline, record, redact }: Ports,
): Promise<Launch> {
  const { site } = workspace;
  const isConfined = site.sandbox.kind === "bubblewrap";
  const onHost = (file: string) => join(workspace.folder, "tmp", `.goal-${file}`);
  const asSeen = (file: string) => (isConfined ? `/tmp/.goal-${file}` : onHost(file));

  await makeScratchHome(workspace, deadline);
  const home = await fillHome(scratchHome(workspace), site.env.HOME, agent.files);
  agents.addSecrets(home.secrets);
  const own = pick(agents.secrets, (variable) => agent.env.includes(variable));

  // As in `node /opt/agent/main.js`.
  const scripts = agent.args.filter((arg) => isAbsolute(arg) && statsAt(arg)?.isFile());

  // Not fatal: people name several ways to sign in, and use one.
  const missing = [...agent.env.filter((variable) => !own[variable]), ...home.missing.map((path) => `~/${path}`)];
  if (missing.length)
    record({ type: "warning", message: `The agent ${name} runs without ${missing.join(", ")}: not found.` });

  return {
    name,
    args: agent.args,
    root: isConfined ? site.repository.project.root : workspace.root,
    shorten: (text) => clip(redact(text.trim()), LONGEST_REPORT),

    lend(file, text) {
      writeFileSync(onHost(file), text);
      return asSeen(file);
    },

    run: ({ args = agent.args, signal = deadline, ...streams }) =>
      workspace.run('exec "$@"', {
        ...streams,
        args: [agent.command, ...args],
        env: { ...own, ...homeVariables(isConfined ? homeInSandbox(site) : scratchHome(workspace), site.env) },
        show: { programs: [agent.command, ...scripts], readable: scripts },
        blank: site.secretFiles.filter((path) => !isOpened(path, authority.permissions)),
        network: true,
        // The goal's own time limit is the one that applies.
        timeoutMs: LONGEST_TIMER_MS,
        signal,
      }),
  };
}

/** The account of a process that ended when it should not have. */
export function brokeOff({ name, shorten }: Launch, { exitCode, output }: ProcessResult): Account {
  if (exitCode === NOT_FOUND) {
    const report = `The agent ${name} could not be started. Install it on your PATH, or correct agents.${name}.command.`;
    return { report: `${report}\n${shorten(output)}`.trim(), ending: "refused" };
  }

  const how = exitCode === null ? "was killed" : `exited with ${exitCode}`;
  return { report: `The agent ${name} ${how}.\n${shorten(output)}`.trim(), ending: "failed" };
}
