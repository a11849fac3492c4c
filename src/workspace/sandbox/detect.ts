import type { Settings } from "../../base/config/settings.ts";
import { UserError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { createBubblewrapSandbox } from "./bubblewrap/bubblewrap.ts";
import { probeBubblewrap } from "./bubblewrap/probe.ts";
import { createNoSandbox } from "./none.ts";
import type { Sandbox } from "./sandbox.ts";
import { createWrapperSandbox } from "./wrapper.ts";

/** Picks the sandbox for this setting. It runs bubblewrap once, because the kernel often forbids an installed one to work. */
export function detectSandbox(setting: Settings["sandbox"], path: string | undefined): Sandbox {
  if (setting === "off") return createNoSandbox("the settings say `sandbox: off`");
  if (typeof setting === "object") return createWrapperSandbox(setting.wrapper);

  if (probeBubblewrap(["--overlay-src", "/etc", "--tmp-overlay", "/tmp"], path).status === 0)
    return createBubblewrapSandbox({ hasOverlays: true });

  const { status, error, stderr } = probeBubblewrap([], path);
  if (status === 0) return createBubblewrapSandbox({ hasOverlays: false });
  return createNoSandbox(
    error ? "bubblewrap is not installed" : `bubblewrap does not work here (${String(stderr).trim()})`,
  );
}

/** The error to raise if commands may not run because there is no sandbox. Undefined if they may run. */
export function explainSandboxRefusal(
  { missingReason }: Sandbox,
  setting: Settings["sandbox"],
  isTrusted: boolean,
): UserError | undefined {
  if (!missingReason || setting === "off") return undefined;
  if (setting === "require")
    return new UserError(
      `The settings require a sandbox, and ${missingReason}. Install bubblewrap, or change \`sandbox\`.`,
    );
  if (isTrusted) return undefined;
  return new UserError(`There is no sandbox: ${missingReason}. Install bubblewrap, or trust the project.`, [
    nextStep("To let this project's commands run with your own rights", "trust"),
  ]);
}
