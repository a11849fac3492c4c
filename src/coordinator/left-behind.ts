import type { Check, CheckResult } from "../checks/check.ts";
import { missingPaths } from "../checks/diagnose.ts";
import { isWithin } from "../config/paths.ts";
import type { Installed } from "../workspace/installed.ts";

// What a workspace would borrow from the user's checkout, and a fleet's worker cannot.

const MOST_NAMED = 5;
const WHY =
  "Submodules, `copyFiles` and installed dependencies do not travel. Have `setup` make what is needed, or take `fleet` out of the settings.";

export function describeLeftBehind(installed: Installed[]): string | undefined {
  if (!installed.length) return undefined;

  const named = installed.slice(0, MOST_NAMED).map(({ path }) => path);
  const rest = installed.length > MOST_NAMED ? ` and ${installed.length - MOST_NAMED} more` : "";
  return `The fleet's workers do not get ${named.join(", ")}${rest}. ${WHY}`;
}

/** A worker would not know why such a file is missing, and would name a cure that does not work. */
export function diagnoseLeftBehind(check: Check, result: CheckResult, installed: Installed[]): string | undefined {
  const needed = missingPaths(result).find((path) => installed.some((each) => isWithin(path, each.path)));
  return needed && `The check \`${check.command}\` needs ${needed}, which the fleet's workers do not get. ${WHY}`;
}
