// The program that starts one command inside Anthropic's sandbox runtime: `launcher <policy as JSON> <command…>`.
// The runtime keeps its settings in global state, so each command needs a process of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import type { LaunchPolicy } from "./launch-prefix.ts";

const [json = "", ...command] = process.argv.slice(2);
const { hostPath, hostFolder, network, sockets, filesystem }: LaunchPolicy = JSON.parse(json);
const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

// The command's variables lead into the workspace, where a model can put programs. They apply only inside the sandbox.
const { GOAL_NODE_OPTIONS, ...variables } = process.env;
const exported = Object.entries({ ...variables, ...(GOAL_NODE_OPTIONS && { NODE_OPTIONS: GOAL_NODE_OPTIONS }) })
  .filter(([name]) => /^[a-z_]\w*$/i.test(name))
  .map(([name, value = ""]) => `export ${name}=${quote(value)}`);
const script = [...exported, `cd ${quote(process.cwd())} && exec ${command.map(quote).join(" ")}`].join("\n");
for (const name of Object.keys(process.env)) delete process.env[name];
Object.assign(process.env, { PATH: hostPath, HOME: hostFolder });
// The runtime protects files such as .git/config under the current folder. On Linux it creates missing ones to do so.
process.chdir(hostFolder);

const ownFiles = dirname(dirname(fileURLToPath(import.meta.resolve("@anthropic-ai/sandbox-runtime"))));
// Without `allowedDomains`, which its type requires, the runtime leaves the network open.
const config = {
  network: { allowedDomains: network ? undefined : [], deniedDomains: [], allowUnixSockets: sockets },
  filesystem: { ...filesystem, allowRead: [...filesystem.allowRead, ownFiles] },
} as SandboxRuntimeConfig;
// `initialize` would also start a proxy, which only a list of hosts needs.
SandboxManager.updateConfig(config);

// The script holds keys, so it is passed in a variable. Other users can read a process's arguments.
const wrapped = await SandboxManager.wrapWithSandbox('eval "unset GOAL_SCRIPT; $GOAL_SCRIPT"', "/bin/sh");
const child = spawn(wrapped, { shell: true, stdio: "inherit", env: { ...process.env, GOAL_SCRIPT: script } });
const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
SandboxManager.cleanupAfterCommand();
process.exit(code ?? 128 + constants.signals[signal]);
