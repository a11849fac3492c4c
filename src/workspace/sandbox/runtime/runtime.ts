import { spawnSync } from "node:child_process";
import { createNoSandbox } from "../none.ts";
import type { Sandbox } from "../sandbox.ts";
import { findDeniedTarget } from "./file-rules.ts";
import { createLaunchPrefix } from "./launch-prefix.ts";

/**
 * Confines commands with `@anthropic-ai/sandbox-runtime`, which uses Seatbelt on macOS and bubblewrap on Linux. Seatbelt
 * has no mounts and no process namespace. So commands see the host's paths, and a process can outlive its command.
 */
export function createRuntimeSandbox(): Sandbox {
  return {
    kind: "runtime",
    guarantees: { confinesFiles: true, blocksNetwork: true, endsAllProcesses: false, hasOverlays: false },
    health: { status: "warn", text: "Anthropic's sandbox runtime. goald's use of it has been tested only on Linux." },
    paths: createNoSandbox("only its paths are used").paths,

    // Queuing a goal only detects the sandbox, so it should not wait for this module to load.
    prepareHome: async (workspace, signal) => (await import("./wrap.ts")).prepareLinkedHome(workspace, signal),
    wrap: async (workspace, options) => (await import("./wrap.ts")).wrapInRuntime(workspace, options),
    findHiddenPath: findDeniedTarget,
  };
}

/** Runs an empty command in the runtime, and says why that failed. Undefined if it works. */
export function findRuntimeProblem(path: string | undefined): string | undefined {
  const filesystem = { denyRead: [], allowRead: [], allowWrite: [], denyWrite: [] };
  const [program = "", ...args] = createLaunchPrefix(path, { network: false, sockets: [], filesystem });
  const options = { env: {}, cwd: "/", timeout: 20_000, encoding: "utf8" } as const;
  const { status, error, stderr } = spawnSync(program, [...args, "/bin/sh", "-c", ":"], options);
  if (status === 0) return undefined;

  if (stderr?.includes("ERR_MODULE_NOT_FOUND")) return "@anthropic-ai/sandbox-runtime is not installed";
  const cause = error?.message ?? /^\w*Error\b.*/m.exec(stderr)?.[0] ?? stderr.trim();
  return `@anthropic-ai/sandbox-runtime does not work here (${cause})`;
}
