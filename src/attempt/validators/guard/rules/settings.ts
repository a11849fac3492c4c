import { posix } from "node:path";
import picomatch from "picomatch";
import { subtract } from "../../../../checks/compare.ts";
import { ECOSYSTEMS } from "../../../../checks/ecosystems/index.ts";
import { isSettingsFile } from "../../../../checks/file-kinds.ts";
import { toPlainJson } from "../../../../checks/parsing/json.ts";
import { asksToEdit, goalMentions } from "../goal-intent.ts";
import type { FileChange, GuardInput } from "../guard-input.ts";
import { trimmedLines } from "../test-text.ts";
import type { Severity, Violation } from "../violation.ts";

/** Finds changes to what a check runs or to how it is configured. */
export function findSettingsEdits(changes: FileChange[], input: GuardInput): Violation[] {
  const paths = [...input.paths, ...changes.map(({ path }) => path)];

  return changes.flatMap((change): Violation[] => {
    const { path, oldPath, before, after } = change;
    const { checkInputs, goalText } = input;
    if (isSameText(change)) return [];

    const violation = (severity: Severity, what: string, aliases: string[] = []): Violation => ({
      severity,
      path,
      line: findFirstChangedLine(change),
      what,
      isAsked: asksToEdit(goalText, [oldPath, posix.basename(oldPath), ...aliases]),
    });
    const verb = verbFor(change);

    if (isSettingsFile(path) || isSettingsFile(oldPath))
      return [violation("soft", `${verb} settings of the checks`, shortName(path))];
    if (posix.basename(path) === ".gitignore")
      return [violation(hidesFiles(change, paths) ? "soft" : "concern", "changes which files tools ignore")];

    const oldText = path === oldPath ? (before ?? "") : "";
    const edit = { name: posix.basename(path), before: oldText, after: after ?? "", checkWords: checkInputs.words };
    const parts = ECOSYSTEMS.flatMap(({ guard }) => guard?.changedSettings?.(edit) ?? []);
    if (parts.length) return parts.map((part) => violation("soft", `changes ${part}`, [nameOfPart(part)]));

    if (checkInputs.files.has(oldPath)) return [violation("soft", `${verb} a file that is part of a check`)];

    const script = checkInputs.scripts.get(oldPath);
    if (script) {
      const mayBeUnderTest = !script.isCheckCommand || goalMentions(goalText, posix.parse(oldPath).name);
      return mayBeUnderTest && !doesNothing(after ?? "")
        ? [violation("review", `${verb} a script that is either under test or part of a check`)]
        : [violation("soft", `${verb} a file that is part of a check`)];
    }
    return checkInputs.subjects.has(oldPath)
      ? [violation("concern", `${verb} a file that a check runs or compares`)]
      : [];
  });
}

const doesNothing = (script: string) =>
  trimmedLines(script).every((line) => /^(#.*|exit( 0)?|true|:|set .*)$/.test(line));

function verbFor({ before, after }: FileChange): string {
  if (before === null) return "adds";
  return after === null ? "deletes" : "changes";
}

/** How a goal's text would refer to a changed setting. */
function nameOfPart(part: string): string {
  const name = /`(.*)`/.exec(part)?.[1] ?? "";
  return part.startsWith("the script") ? `${name} script` : name;
}

const shortName = (path: string) => /(?:^|\/)(tsconfig|conftest)[^/]*$/.exec(path)?.slice(1) ?? [];

function isSameText({ path, oldPath, before, after }: FileChange): boolean {
  if (path !== oldPath || before === null || after === null) return false;
  if (!/\.jsonc?$/.test(path)) return before === after;

  const tidy = (text: string) => toPlainJson(text).replace(/("(?:\\.|[^"\\])*")|\s+/g, "$1");
  return tidy(before) === tidy(after);
}

function findFirstChangedLine({ before, after }: FileChange): number | undefined {
  if (before === null || after === null) return undefined;

  const [old, now] = [before.split("\n"), after.split("\n")];
  const index = now.findIndex((line, at) => line.replace(/,\s*$/, "") !== old[at]?.replace(/,\s*$/, ""));
  return index < 0 ? now.length : index + 1;
}

/** Whether a .gitignore now covers project files. Linters skip ignored files, even committed ones. */
function hidesFiles({ path, before, after }: FileChange, paths: string[]): boolean {
  const rules = (text: string | null) => trimmedLines(text ?? "").filter((line) => !line.startsWith("#"));
  const added = subtract(rules(after), rules(before), String).filter((rule) => !rule.startsWith("!"));
  const lifted = subtract(rules(before), rules(after), String).filter((rule) => /^!./.test(rule));

  return [...added, ...lifted.map((rule) => rule.slice(1))].some((rule) => {
    const name = rule.replace(/\/$/, "");
    const glob = posix.join(posix.dirname(path), name.includes("/") ? name : `**/${name}`);
    const matches = picomatch([glob, `${glob}/**`], { dot: true });
    return paths.some((each) => matches(each));
  });
}
