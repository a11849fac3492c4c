import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import type { Permissions } from "../../base/config/settings.ts";
import { digest } from "../../base/digest.ts";
import { tryLstat } from "../../workspace/locate.ts";
import { explainRefusedHosts } from "../../workspace/network/hosts.ts";
import { isIsolated } from "../../workspace/sandbox/sandbox.ts";
import { isSecretFile, isSecretOrEncrypted } from "../../workspace/snapshot/secret-files.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { isSecretFileAllowed } from "../policy/authorise.ts";
import { listInstalledPackages } from "../policy/install-commands.ts";
import { findCommandHosts } from "../policy/network.ts";
import { analyseShell, startsBackgroundJob } from "../policy/shell.ts";
import { defineTool, positiveIntegerSchema } from "./tool.ts";

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 1800;
const WITH_NETWORK = { needsNetwork: true, risk: "external_communication" } as const;
const INSTALL_NOTE = "The checks get a package only if the project's manifest declares it.";
const BACKGROUND_NOTE = "Background processes ended with this call. Start a server and use it in the same command.";
/**
 * Makes `git diff` show the goal's whole change, with earlier attempts and new files. That takes a copy of the index,
 * because `git checkout` must restore a file as this attempt found it, and `git stash` fails on new files that are marked.
 */
const WHOLE_DIFF = [
  'git() { case " $* " in *" --cached "* | *" --staged "*) command git "$@";;',
  '" diff "* | " --no-pager diff "*) (copy=$(mktemp); cp -p "$(command git rev-parse --git-path index)" "$copy";',
  "export GIT_INDEX_FILE=$copy; command git read-tree --reset HEAD && command git add -N --ignore-removal :/;",
  'command git "$@");; *) command git "$@";; esac; }; ',
].join(" ");

export const runCommandTool = defineTool({
  name: "run_command",
  description: `Run a shell command at the project's root, with no input. It is stopped after timeout_seconds (${DEFAULT_SECONDS}), and background processes end with the call. Output beyond 12 KB is cut. Set network only if it needs that; the user may be asked.`,
  schema: z.object({
    command: z.string().min(1).max(100_000),
    timeout_seconds: positiveIntegerSchema.optional(),
    network: z.boolean().optional(),
  }),
  risk: "internal_draft",
  isRoutine: (result) => result.endsWith("[exit code 0]"),
  reachesOutside: ({ config }) => !isIsolated(config.sandbox),
  timeoutMs: (MAX_SECONDS + 10) * 1000,

  async examine({ command, network }, workspace) {
    const { targets, words, isOpaque } = await analyseShell(command);
    const secretFiles = words.flatMap((word) => findSecretFile(workspace, word.replace(/^[\w-]+[=:]/, "")));
    return { targets, isOpaque, secretFiles, ...(network && WITH_NETWORK) };
  },

  async run({ command, timeout_seconds: asked = DEFAULT_SECONDS, network }, { workspace, permissions, signal }) {
    const seconds = Math.min(asked, MAX_SECONDS);
    const spillTo = join(workspace.folder, "output");
    // Parsing a command cannot reveal every file that it reads, so the sandbox also shows secret files as empty.
    const blank = workspace.config.secretFiles.filter((path) => !isSecretFileAllowed(path, permissions));
    const access = network && (await grantNetwork(command, workspace, permissions));
    const script = /\bgit (--no-pager )?diff\b/.test(command) ? WHOLE_DIFF + command : command;
    const result = await workspace.run(script, { timeoutMs: seconds * 1000, ...access, blank, spillTo, signal });

    const kept = result.clipped && saveFullOutput(workspace, spillTo, command);
    const ending = result.timedOut
      ? `stopped after ${seconds} seconds`
      : `exit code ${result.exitCode ?? "none: it was killed"}`;
    const notes = [
      ...(result.refusedHosts?.length ? [explainRefusedHosts(result.refusedHosts)] : []),
      ...(network && listInstalledPackages(command).length ? [INSTALL_NOTE] : []),
      ...((await startsBackgroundJob(command)) ? [BACKGROUND_NOTE] : []),
      `${ending}${kept ? `; more of the output is in ${kept}` : ""}`,
    ];
    return [result.output.trimEnd(), ...notes.map((note) => `[${note}]`)].join("\n").trimStart();
  },
});

async function grantNetwork(command: string, { config }: Workspace, permissions: Permissions) {
  const { targets, isOpaque } = await analyseShell(command);
  const action = { tool: "run_command", ...WITH_NETWORK, targets, isOpaque };
  return { network: true, hosts: findCommandHosts(command, action, permissions), env: config.registries?.addresses };
}

/** The secret file that a word refers to, if any. A word such as `item.key` counts only if that file exists. */
function findSecretFile(workspace: Workspace, word: string): string[] {
  const location = word.length < 1000 && !/^[~$]/.test(word) && workspace.locate(word);
  if (!location) return isSecretFile(word) && word.includes("/") ? [word] : [];

  const isThere = tryLstat(location.file) || (word.startsWith("/") && tryLstat(word));
  return isThere && isSecretOrEncrypted(workspace.config, location.path) ? [location.path] : [];
}

/** Moves a command's full output under .git, where the tools can read it but it does not become part of the result. */
function saveFullOutput(workspace: Workspace, from: string, command: string): string | undefined {
  const path = `.git/output-${digest(command, 6)}.txt`;
  const location = workspace.locate(path);
  if (location?.path !== path) return undefined;

  mkdirSync(dirname(location.file), { recursive: true });
  renameSync(from, location.file);
  return path;
}
