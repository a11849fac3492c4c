import { isAbsolute } from "node:path";
import { packageFile } from "../../../base/package-files.ts";

/** What launcher.ts allows one command. */
export interface LaunchPolicy {
  /** The PATH and the current folder of the launcher, which runs outside the sandbox. */
  hostPath: string;
  hostFolder: string;
  network: boolean;
  /** The folders in which the command may use Unix sockets. Linux allows none. */
  sockets: string[];
  filesystem: { denyRead: string[]; allowRead: string[]; allowWrite: string[]; denyWrite: string[] };
}

/** NODE_OPTIONS can load a file from the workspace, so the launcher's own Node must not see it. */
const SET_ASIDE_NODE_OPTIONS = 'export GOAL_NODE_OPTIONS="$NODE_OPTIONS"; unset NODE_OPTIONS; exec "$@"';

/** The program and arguments to put before a command. `path` is the PATH of the user's shell. */
export function createLaunchPrefix(path: string | undefined, policy: Omit<LaunchPolicy, "hostPath" | "hostFolder">) {
  const hostPath = (path ?? "").split(":").filter(isAbsolute).join(":");
  const json = JSON.stringify({ ...policy, hostPath, hostFolder: packageFile("data/sandbox") });
  const launcher = [process.execPath, "--no-global-search-paths", packageFile("dist/sandbox-launcher.mjs")];
  return ["/bin/sh", "-c", SET_ASIDE_NODE_OPTIONS, "sh", ...launcher, json];
}
