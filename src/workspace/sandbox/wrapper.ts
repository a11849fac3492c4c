import { createNoSandbox } from "./none.ts";
import type { Sandbox } from "./sandbox.ts";

/**
 * Runs commands through a program of the user's choice, such as firejail or sandbox-exec. goald cannot know what that
 * program enforces, so it declares no guarantees and uses the host's paths.
 */
export function createWrapperSandbox(wrapper: string[]): Sandbox {
  const { guarantees, paths, prepareHome, wrap, findHiddenPath } = createNoSandbox("a wrapper is set");
  return {
    kind: "wrapper",
    guarantees,
    health: { status: "ok", text: `Commands are wrapped in ${wrapper.join(" ")}` },
    paths,
    prepareHome,
    wrap: async (workspace, options) => ({ ...(await wrap(workspace, options)), prefix: wrapper }),
    findHiddenPath,
  };
}
