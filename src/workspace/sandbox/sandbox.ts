// A sandbox decides what the commands of a workspace can reach. There are four: bubblewrap/, runtime/, wrapper.ts
// and none.ts. `detectSandbox` picks one, and conformance.test.ts holds each to this contract.
import type { Environment } from "../../base/config/environment.ts";
import type { Workspace } from "../workspace.ts";
import type { WorkspaceConfig } from "../workspace-config.ts";

export interface Sandbox {
  /** The name that receipts record. To decide how to behave, read `guarantees` instead. */
  kind: "bubblewrap" | "runtime" | "wrapper" | "none";
  guarantees: SandboxGuarantees;
  /** One line for the user about this sandbox, and whether they should improve on it. */
  health: { status: "ok" | "warn"; text: string };
  /** Set when nothing at all confines commands. Says why, as in "bubblewrap is not installed". */
  missingReason?: string;
  /** What the user can do to get a sandbox that is missing. It may end in lines of commands. */
  remedy?: string;
  /** Where commands find the workspace's folders. */
  paths(workspace: Workspace): SandboxPaths;
  /** Creates `workspace.home` unless it exists, and returns the path at which commands find it. */
  prepareHome(workspace: Workspace, signal: AbortSignal): Promise<string>;
  /** Prepares for one command. The caller starts the process, and enforces its timeout. */
  wrap(workspace: Workspace, options: SandboxOptions): Promise<WrappedCommand>;
  /** Returns the real path if this absolute path exists on the host but commands cannot see it. */
  findHiddenPath(config: WorkspaceConfig, path: string): string | undefined;
}

/** What other code may rely on. A sandbox declares only what goald itself enforces. */
export interface SandboxGuarantees {
  /** Commands write only to their own folders. They cannot read the user's personal files or goald's state. */
  confinesFiles: boolean;
  /** Commands have no network unless their options ask for it. */
  blocksNetwork: boolean;
  /** A command without the network can be given `relays`, which is how it is limited to certain hosts. */
  limitsHosts?: boolean;
  /** No process outlives its command, not even one that leaves the process group. */
  endsAllProcesses: boolean;
  /** Commands can write to a folder through an overlay, which leaves the original unchanged. */
  hasOverlays: boolean;
}

/** Whether a command that has not asked for the network can have no effect outside its workspace. */
export const isIsolated = ({ guarantees }: Sandbox) => guarantees.confinesFiles && guarantees.blocksNetwork;

interface SandboxPaths {
  root: string;
  tmp: string;
  /** The object folders that the workspace's throwaway git directory reads history from. */
  gitObjects: string[];
}

/** What one command needs from the sandbox. */
export interface SandboxOptions {
  signal: AbortSignal;
  network?: boolean;
  /** Needs `limitsHosts`. */
  relays?: PortRelay[];
  /** Host files and folders that the command may read. It finds each in the environment variable of that name. */
  readOnlyPaths?: Record<string, string>;
  /** Host folders that the command may write to, passed in the same way. */
  writablePaths?: Record<string, string>;
  /** The names in `writablePaths` whose originals must not change. Needs `hasOverlays`. */
  overlay?: string[];
  /** More to show read-only at its usual path: programs with their installations, and other files. */
  show?: { programs?: string[]; readable?: string[] };
  /** Project files that the command finds empty or unreadable. Needs `confinesFiles`. */
  blank?: string[];
}

/** A port on the sandbox's own loopback, whose connections lead to a Unix socket on the host. */
export interface PortRelay {
  host: string;
  port: number;
  socket: string;
}

export interface WrappedCommand {
  /** The program and arguments to put before the command. */
  prefix: string[];
  /** The workspace's toolchain variables, TMPDIR, and a variable for each read-only or writable path. */
  env: Environment;
}
