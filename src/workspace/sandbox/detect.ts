import { spawnSync } from "node:child_process";
import type { Settings } from "../../base/config/settings.ts";

export type Sandbox =
  { kind: "bubblewrap"; overlay: boolean } | { kind: "wrapper"; command: string[] } | { kind: "none"; why: string };

export const ISOLATION_FLAGS = [
  ...["--dev", "/dev", "--proc", "/proc"],
  ...["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"],
];

/** Runs bubblewrap once with these mounts on top of the machine's files. */
export const probeBubblewrap = (mounts: string[], path: string | undefined) =>
  spawnSync("bwrap", ["--ro-bind", "/", "/", ...ISOLATION_FLAGS, ...mounts, "/bin/sh", "-c", ":"], {
    env: { PATH: path },
    timeout: 10_000,
  });

/** Finds out by running it: bubblewrap is often installed where the kernel will not let it work. */
export function detectSandbox(setting: Settings["sandbox"], path: string | undefined): Sandbox {
  if (setting === "off") return { kind: "none", why: "the settings say `sandbox: off`" };
  if (typeof setting === "object") return { kind: "wrapper", command: setting.wrapper };

  if (probeBubblewrap(["--overlay-src", "/etc", "--tmp-overlay", "/tmp"], path).status === 0)
    return { kind: "bubblewrap", overlay: true };

  const plain = probeBubblewrap([], path);
  if (plain.status === 0) return { kind: "bubblewrap", overlay: false };
  const why = plain.error
    ? "bubblewrap is not installed"
    : `bubblewrap does not work here (${String(plain.stderr).trim()})`;
  return { kind: "none", why };
}

/** Why no command may run, if that is so. */
export function explainSandboxRefusal(
  sandbox: Sandbox,
  setting: Settings["sandbox"],
  isTrusted: boolean,
): string | undefined {
  if (sandbox.kind !== "none" || setting === "off") return undefined;
  if (setting === "require")
    return `The settings require a sandbox, and ${sandbox.why}. Install bubblewrap, or change \`sandbox\`.`;
  if (isTrusted) return undefined;
  return `There is no sandbox: ${sandbox.why}. Install bubblewrap, or run \`goal trust\` to let this project's commands run with your own rights.`;
}
