import { formatDuration } from "../config/units.ts";
import { type Check, type CheckResult, problemsOf } from "./check.ts";

export interface Surroundings {
  /** Whether the user's checkout has this file although the workspace does not. */
  isLeftBehind(path: string): boolean;
  /** The command that would install dependencies that are declared and absent. */
  missingInstall: string | undefined;
  isOffline: boolean;
}

const NO_PROGRAM =
  /^(?:.*?: )*?([^\s:]+): (?:command )?not found\s*$|No module named '?(pytest|mypy|ruff|pyright)\b|no such command: `(\w+)`/m;
const NO_SERVICE =
  /\b(ECONNREFUSED|ENETUNREACH|EAI_AGAIN|ENOTFOUND)\b|connection refused|network is unreachable|could not resolve host|temporary failure in name resolution/i;
const NO_FILE =
  /ENOENT|no such file|not found|cannot (find|open|read)|can't open|could not (find|open|read)|does not exist|missing/i;

/** Why a check's result at the start says nothing about the project, and the setting that mends that. */
export function diagnose(check: Check, result: CheckResult, surroundings: Surroundings): string | undefined {
  if (result.passed) return undefined;

  const subject = `The check \`${check.command}\``;
  const setting = (key: string) => `\`checks.${check.adHoc ? "<name>" : check.name}.${key}\``;
  const inSettings = check.adHoc ? "Give it a name in the settings and set" : "Set";
  if (result.timedOut) {
    return `${subject} did not finish in ${formatDuration(check.timeoutMs)}. ${inSettings} ${setting("timeout")}, or make it quicker.`;
  }

  const text = [result.output, ...problemsOf({ ...check, scope: [] }, result).map(({ message }) => message)].join("\n");
  const file = leftBehindFile(text, surroundings);
  if (file)
    return `${subject} needs ${file}, which is not in the workspace because git ignores it or it is secret. Add it to \`copyFiles\`, or create it with \`setup\`.`;

  if (surroundings.missingInstall && !check.adHoc) {
    return `${subject} cannot run, because the project's dependencies are not installed. Run \`${surroundings.missingInstall}\`, or set \`setup\` to that.`;
  }

  const program = NO_PROGRAM.exec(result.output)?.slice(1).find(Boolean);
  // A test may well print such a line about something else; a check that never started has no tests.
  if (program && !result.tests.length) {
    const drop = check.adHoc ? "" : `, or drop the check with \`checks.${check.name}: off\``;
    return `${subject} needs the program \`${program}\`, which was not found. Install it, or have \`setup\` install it${drop}.`;
  }

  if (NO_SERVICE.test(text) && check.kind !== "typecheck" && check.kind !== "lint") {
    const cure =
      surroundings.isOffline && !check.network
        ? `Checks have no network. ${inSettings} ${setting("network")} to true`
        : "Start it";
    return `${subject} could not reach a service (${NO_SERVICE.exec(text)?.[0]}). ${cure}, and list the variables that it needs in ${setting("env")}.`;
  }
  return undefined;
}

function leftBehindFile(text: string, { isLeftBehind }: Surroundings): string | undefined {
  const complaints = text.split("\n").filter((line) => NO_FILE.test(line));
  const words = complaints.slice(0, 50).flatMap((line) => line.slice(0, 1000).match(/[\w@./-]+/g) ?? []);
  return [...new Set(words.map((word) => word.replace(/^(\.\.?\/)+|\.$/g, "")))].find(
    (word) => /[./]/.test(word) && isLeftBehind(word),
  );
}
