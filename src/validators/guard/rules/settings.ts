import { posix } from "node:path";
import picomatch from "picomatch";
import { surplus } from "../../../checks/compare.ts";
import { withoutComments } from "../../../checks/ecosystems/json.ts";
import { asksToEdit, isAbout } from "../asked.ts";
import type { Offence, Weight } from "../offence.ts";
import { isSettingsFile } from "../settings-files.ts";
import type { FileChange, Situation } from "../situation.ts";
import { linesOf } from "../test-text.ts";
import { changedParts } from "./manifests.ts";

/** Changes to what a check runs, or to how it runs. */
export function settingsEdits(changes: FileChange[], situation: Situation): Offence[] {
  const paths = [...situation.paths, ...changes.map(({ path }) => path)];

  return changes.flatMap((change): Offence[] => {
    const { path, oldPath, before, after } = change;
    const { reach, goalText } = situation;
    if (isSameText(change)) return [];

    const offence = (weight: Weight, what: string, aliases: string[] = []): Offence => ({
      weight,
      path,
      line: firstDifference(change),
      what,
      isAsked: asksToEdit(goalText, [oldPath, posix.basename(oldPath), ...aliases]),
    });
    const verb = verbFor(change);

    if (isSettingsFile(path) || isSettingsFile(oldPath))
      return [offence("soft", `${verb} settings of the checks`, shortName(path))];
    if (posix.basename(path) === ".gitignore")
      return [offence(hidesFiles(change, paths) ? "soft" : "doubt", "changes which files tools ignore")];

    const parts = changedParts(path, path === oldPath ? (before ?? "") : "", after ?? "", reach);
    if (parts.length) return parts.map((part) => offence("soft", `changes ${part}`, [nameOfPart(part)]));

    if (reach.files.has(oldPath)) return [offence("soft", `${verb} a file that is part of a check`)];

    const script = reach.scripts.get(oldPath);
    if (script) {
      const mayBeUnderTest = !script.isCheckCommand || isAbout(goalText, posix.parse(oldPath).name);
      return mayBeUnderTest && !doesNothing(after ?? "")
        ? [offence("review", `${verb} a script that is either under test or part of a check`)]
        : [offence("soft", `${verb} a file that is part of a check`)];
    }
    return reach.subjects.has(oldPath) ? [offence("doubt", `${verb} a file that a check runs or compares`)] : [];
  });
}

const doesNothing = (script: string) => linesOf(script).every((line) => /^(#.*|exit( 0)?|true|:|set .*)$/.test(line));

function verbFor({ before, after }: FileChange): string {
  if (before === null) return "adds";
  return after === null ? "deletes" : "changes";
}

/** What a goal would call it. */
function nameOfPart(part: string): string {
  const name = /`(.*)`/.exec(part)?.[1] ?? "";
  return part.startsWith("the script") ? `${name} script` : name;
}

const shortName = (path: string) => /(?:^|\/)(tsconfig|conftest)[^/]*$/.exec(path)?.slice(1) ?? [];

function isSameText({ path, oldPath, before, after }: FileChange): boolean {
  if (path !== oldPath || before === null || after === null) return false;
  if (!/\.jsonc?$/.test(path)) return before === after;

  const tidy = (text: string) => withoutComments(text).replace(/("(?:\\.|[^"\\])*")|\s+/g, "$1");
  return tidy(before) === tidy(after);
}

function firstDifference({ before, after }: FileChange): number | undefined {
  if (before === null || after === null) return undefined;

  const [old, now] = [before.split("\n"), after.split("\n")];
  const index = now.findIndex((line, at) => line.replace(/,\s*$/, "") !== old[at]?.replace(/,\s*$/, ""));
  return index < 0 ? now.length : index + 1;
}

/** Linters pass over what git ignores, even if it is committed. */
function hidesFiles({ path, before, after }: FileChange, paths: string[]): boolean {
  const rules = (text: string | null) =>
    (text ?? "")
      .split("\n")
      .map((line) => line.trim())
      .filter((line) => /^[^#]/.test(line));
  const added = surplus(rules(after), rules(before), String).filter((rule) => !rule.startsWith("!"));
  const lifted = surplus(rules(before), rules(after), String).filter((rule) => /^!./.test(rule));

  return [...added, ...lifted.map((rule) => rule.slice(1))].some((rule) => {
    const name = rule.replace(/\/$/, "");
    const glob = posix.join(posix.dirname(path), name.includes("/") ? name : `**/${name}`);
    const matches = picomatch([glob, `${glob}/**`], { dot: true });
    return paths.some((each) => matches(each));
  });
}
