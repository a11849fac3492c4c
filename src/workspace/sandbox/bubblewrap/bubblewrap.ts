import type { Sandbox } from "../sandbox.ts";
import { findHiddenTarget } from "./host-view.ts";
import { gitObjectMounts } from "./mount-points.ts";
import { getWorkspaceView } from "./workspace-view.ts";

const NO_OVERLAYS = "bubblewrap without overlays, so dependencies are copied. Version 0.11 or later is quicker.";

/**
 * Confines commands with Linux namespaces. The workspace is mounted at the project's own path, so that absolute paths
 * and editable installs lead to the workspace, and tools print the same paths in every run.
 */
export function createBubblewrapSandbox({ hasOverlays }: { hasOverlays: boolean }): Sandbox {
  return {
    kind: "bubblewrap",
    guarantees: { confinesFiles: true, blocksNetwork: true, limitsHosts: true, endsAllProcesses: true, hasOverlays },
    health: hasOverlays
      ? { status: "ok", text: "bubblewrap, with overlays for dependencies" }
      : { status: "warn", text: NO_OVERLAYS },

    paths: ({ config }) => ({
      root: config.repository.project.root,
      tmp: "/tmp",
      gitObjects: gitObjectMounts(config.repository).map(({ at }) => at),
    }),

    // Queuing a goal only detects the sandbox, so it should not wait for these modules to load.
    prepareHome: async (workspace, signal) => (await import("./scratch-home.ts")).prepareScratchHome(workspace, signal),
    wrap: async (workspace, options) => (await import("./wrap.ts")).wrapInBubblewrap(workspace, options),

    findHiddenPath: (config, path) => findHiddenTarget(getWorkspaceView(config).view, path),
  };
}
