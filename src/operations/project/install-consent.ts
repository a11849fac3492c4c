import { INSTALL_STEP, recordInstallConsent } from "../../base/config/trust.ts";
import type { Paths } from "../../base/paths.ts";
import type { Goal } from "../../state/queue/goal.ts";
import type { Caller } from "../caller.ts";

/** Asks whether goald may install a project's dependencies. A yes is remembered, and grants nothing else. */
export async function confirmInstall(paths: Paths, caller: Caller, project: string, offer: string): Promise<boolean> {
  const isAllowed = (await caller.confirm?.(`${offer}\nLet goald install them, from now on, for ${project}?`)) ?? false;
  if (isAllowed) recordInstallConsent(paths, project);
  return isAllowed;
}

export const awaitsInstallConsent = ({ reason, nextSteps }: Pick<Goal, "reason" | "nextSteps">) =>
  reason === "setup" && nextSteps.some(({ purpose }) => purpose === INSTALL_STEP.purpose);
