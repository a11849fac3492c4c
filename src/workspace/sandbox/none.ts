import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../../base/config/environment.ts";
import type { Workspace } from "../workspace.ts";
import type { Sandbox } from "./sandbox.ts";

/** Runs commands directly on the host, with the user's own rights. */
export function createNoSandbox(reason: string): Sandbox {
  return {
    kind: "none",
    guarantees: { confinesFiles: false, blocksNetwork: false, endsAllProcesses: false, hasOverlays: false },
    health: { status: "warn", text: `None: ${reason}. Commands run with your own rights.` },
    missingReason: reason,

    paths: ({ root, tmp, config }) => ({ root, tmp, gitObjects: [join(config.repository.gitDir, "objects")] }),

    async prepareHome({ home }) {
      await mkdir(home, { recursive: true, mode: 0o700 });
      return home;
    },

    wrap: async (workspace, { readOnlyPaths, writablePaths }) => ({
      prefix: [],
      env: { ...redirectToWorkspace(workspace), TMPDIR: workspace.tmp, ...readOnlyPaths, ...writablePaths },
    }),

    findHiddenPath: () => undefined,
  };
}

/**
 * Rewrites paths into the user's checkout so that they lead into the workspace. A PATH that names the checkout's
 * virtual environment would otherwise make commands run, and install into, the user's own dependencies.
 */
function redirectToWorkspace({ config, root }: Workspace): Environment {
  const project = config.repository.project.root;
  const redirect = (path: string) => (path.startsWith(`${project}/`) ? root + path.slice(project.length) : path);
  return Object.fromEntries(
    Object.entries(config.env).map(([name, value]) => [name, value.split(":").map(redirect).join(":")]),
  );
}
