import { groupBy } from "../../../base/group-by.ts";
import { isLockFile, isSourceFile } from "../../../checks/file-kinds.ts";
import type { Place } from "../../../state/queue/result.ts";
import { isSecretOrEncrypted } from "../../../workspace/snapshot/secret-files.ts";
import type { WorkspaceConfig } from "../../../workspace/workspace-config.ts";

/** One file's part of a patch. */
export interface FilePatch {
  path: string;
  /** Git's lines before the first hunk. */
  header: string;
  hunks: string[];
  /** Why the reviewer is not shown some or all of the hunks. */
  omitted?: string;
}

/** A longer change to a lock file is left out. It is a package manager's output, and would use up the budget. */
const MAX_LOCK_FILE_DIFF = 20_000;

/** Only minified code and embedded data have longer lines. */
const MAX_LINE_LENGTH = 200_000;
const BINARY = "it is binary";
/** A file with more invalid UTF-8 than this is really binary. A `.ts` file, for example, can be a video. */
const MAX_INVALID_SHARE = 0.1;

export async function readDiff(
  workspaceConfig: Pick<WorkspaceConfig, "repository" | "encrypted">,
  from: string,
  to: string,
): Promise<FilePatch[]> {
  const parse = (patch: string) => parseDiff(patch, (path) => isSecretOrEncrypted(workspaceConfig, path));
  const files = parse(String(await workspaceConfig.repository.diff(from, to, "--patch")));

  // Git treats a source file with one NUL in it as binary. Its code still runs, so the reviewer must see it.
  const hidden = files.filter(({ path, omitted }) => omitted === BINARY && isSourceFile(path));
  if (!hidden.length) return files;

  const paths = hidden.flatMap(({ header }) => parseHeaderPaths(header));
  const patch = await workspaceConfig.repository.diffPaths(from, to, paths, "--text");
  const readable = parse(patch.replaceAll("\0", "␀")).filter(isText);
  return files.map((file) => (hidden.includes(file) && readable.find(({ path }) => path === file.path)) || file);
}

function isText({ hunks }: FilePatch): boolean {
  const text = hunks.join("");
  return text.replace(/[^\uFFFD]+/g, "").length <= text.length * MAX_INVALID_SHARE;
}

export function parseDiff(patch: string, isSecret: (path: string) => boolean): FilePatch[] {
  // A multiline `^` would also match after a carriage return inside a changed line.
  const sections = patch.split(/(?<=\n)(?=diff --git )/).filter(Boolean);

  return sections.map((section) => {
    const [header = "", ...hunks] = section.split(/(?<=\n)(?=@@ )/);
    const paths = parseHeaderPaths(header);
    const file = { path: paths.at(-1) ?? "", header, hunks };

    if (paths.some(isSecret)) return { ...file, hunks: [], omitted: "it may hold secrets" };
    if (header.includes("\nBinary files ")) return { ...file, omitted: BINARY };
    if (isLockFile(file.path) && section.length > MAX_LOCK_FILE_DIFF)
      return { ...file, hunks: [], omitted: "it is a lock file with a long change" };
    return withoutLongLines(file);
  });
}

/** The file's path, preceded by its old path if it was renamed. */
function parseHeaderPaths(header: string): string[] {
  const [first = "", ...lines] = header.split("\n");
  const unquote = (name: string) => name.replace(/^"(.*)"$/s, "$1");
  const renamed = lines.flatMap((line) => line.match(/^rename (?:from|to) (.*)$/s)?.[1] ?? []);
  if (renamed.length) return renamed.map(unquote);

  // The line is `diff --git a/PATH b/PATH`. The path may contain spaces, so take the first half.
  const names = first.slice("diff --git ".length);
  return [unquote(names.slice(0, names.length >> 1)).slice("a/".length)];
}

function withoutLongLines(file: FilePatch): FilePatch {
  let isCut = false;
  const shorten = (line: string) => {
    if (line.length <= MAX_LINE_LENGTH) return line;
    isCut = true;
    return `${line.slice(0, 200)} [the rest of this line is not shown]`;
  };

  const hunks = file.hunks.map((hunk) => hunk.split("\n").map(shorten).join("\n"));
  return isCut ? { ...file, hunks, omitted: "its lines of over 200,000 characters were left out" } : file;
}

/** Moves the hunks that change only types, comments or formatting to the end. A file can then appear twice. */
export function withRunningHunksFirst(files: FilePatch[], running: Place[] = []): FilePatch[] {
  const byFile = groupBy(running, ({ file }) => file);
  const first: FilePatch[] = [];
  const last: FilePatch[] = [];

  for (const file of files) {
    const places = byFile.get(file.path) ?? [];
    const isRunning = (hunk: string) => {
      const [, start = 0, count = 1] = /\+(\d+)(?:,(\d+))?/.exec(hunk) ?? [];
      return places.some(({ line }) => line >= Number(start) && line <= Number(start) + Number(count));
    };
    const [own, rest] = [file.hunks.filter(isRunning), file.hunks.filter((hunk) => !isRunning(hunk))];
    // A place on line 1 can stand for the whole file.
    if (own.length && rest.length && places[0]?.line !== 1) {
      first.push({ ...file, hunks: own });
      last.push({ ...file, hunks: rest });
    } else (places.length ? first : last).push(file);
  }
  return [...first, ...last];
}

export const formatFileDiff = ({ header, hunks, omitted }: FilePatch) =>
  `${header}${omitted ? `[not shown in full: ${omitted}]\n` : ""}${hunks.join("")}`;

/** Sentences for the receipt about what the reviewer did not see. */
export const describeOmissions = (files: FilePatch[]) =>
  files.flatMap(({ path, omitted }) =>
    omitted ? `The reviewer did not read all of the change to ${path}: ${omitted}.` : [],
  );
