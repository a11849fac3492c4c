import type { Settings } from "../../base/config/settings.ts";
import { UserError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { formatProfileCommands, isStoppedByAppArmor } from "./bubblewrap/apparmor.ts";
import { createBubblewrapSandbox } from "./bubblewrap/bubblewrap.ts";
import { findOverlayProblem, type OverlayFolders, probeBubblewrap } from "./bubblewrap/probe.ts";
import { createNoSandbox } from "./none.ts";
import { createRuntimeSandbox, findRuntimeProblem } from "./runtime/runtime.ts";
import type { Sandbox } from "./sandbox.ts";
import { createWrapperSandbox } from "./wrapper.ts";

const INSTALL_RUNTIME = "npm install --global @anthropic-ai/sandbox-runtime";

/** Whether the setting refuses to run commands without a sandbox, even in a trusted project. */
export const isSandboxRequired = (setting: Settings["sandbox"]) => setting === "require" || setting === "runtime";

/**
 * Picks the sandbox for this setting. It runs bubblewrap, because the kernel often forbids an installed one to work.
 * Without `folders` it uses no overlays, which is quicker for a caller that only asks whether there is a sandbox.
 */
export function detectSandbox(
  setting: Settings["sandbox"],
  path: string | undefined,
  folders?: OverlayFolders,
): Sandbox {
  if (setting === "off") return createNoSandbox("the settings say `sandbox: off`");
  if (typeof setting === "object") return createWrapperSandbox(setting.wrapper);
  if (setting === "runtime" || (setting === "require" && process.platform === "darwin")) return detectRuntime(path);

  const { status, error, stderr } = probeBubblewrap([], path);
  if (status === 0) return folders ? chooseOverlays(folders, path) : createBubblewrapSandbox({ hasOverlays: false });
  if (process.platform === "darwin")
    return missingSandbox(
      "bubblewrap does not run on macOS",
      `To try Anthropic's sandbox runtime, set \`sandbox: runtime\` and install it:\n  ${INSTALL_RUNTIME}`,
    );
  if (error && (error as NodeJS.ErrnoException).code !== "ETIMEDOUT")
    return missingSandbox("bubblewrap is not installed", "Install bubblewrap, as with `sudo apt install bubblewrap`.");

  const cause = error ? "it did not finish" : String(stderr).trim();
  return isStoppedByAppArmor(cause)
    ? missingSandbox(
        `AppArmor stops bubblewrap (${cause})`,
        `Allow it with an AppArmor profile:\n${formatProfileCommands(path)}`,
      )
    : missingSandbox(
        `bubblewrap does not work here (${cause})`,
        "It needs user namespaces, so allow them on this system or in this container.",
      );
}

function detectRuntime(path: string | undefined): Sandbox {
  const problem = findRuntimeProblem(path);
  const needs = process.platform === "linux" ? "Node 22.12 or later, bubblewrap and ripgrep" : "Node 22.12 or later";
  return problem
    ? missingSandbox(problem, `It needs ${needs}. Install it beside goald:\n  ${INSTALL_RUNTIME}`)
    : createRuntimeSandbox();
}

function chooseOverlays(folders: OverlayFolders, path: string | undefined): Sandbox {
  const problem = findOverlayProblem(folders, path);
  const sandbox = createBubblewrapSandbox({ hasOverlays: problem === undefined });
  // The sandbox's own advice is for a bubblewrap that is too old to know the option.
  if (!problem || problem.includes("Unknown option")) return sandbox;

  const text = `bubblewrap without overlays, so dependencies are copied. Overlays need ${folders.state} and the project on a file system that supports them, such as ext4 (${problem}).`;
  return { ...sandbox, health: { status: "warn", text } };
}

function missingSandbox(reason: string, remedy: string): Sandbox {
  const sandbox = createNoSandbox(reason);
  return { ...sandbox, remedy, health: { status: "warn", text: `${sandbox.health.text} ${remedy}` } };
}

/** The error to raise if commands may not run because there is no sandbox. Undefined if they may run. */
export function explainSandboxRefusal(
  { missingReason, remedy }: Sandbox,
  setting: Settings["sandbox"],
  isTrusted: boolean,
): UserError | undefined {
  if (!missingReason || setting === "off") return undefined;
  if (isSandboxRequired(setting))
    return new UserError(`The settings require a sandbox (\`sandbox: ${setting}\`), and ${missingReason}. ${remedy}`);
  if (isTrusted) return undefined;
  return new UserError(`There is no sandbox: ${missingReason}. ${remedy}`, [
    nextStep("Or, to let this project's commands run with your own rights", "trust"),
  ]);
}
