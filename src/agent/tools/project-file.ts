import { mkdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Permissions } from "../../base/config/settings.ts";
import { decodeBytes } from "../../base/text-file.ts";
import { REDACTED } from "../../state/trace/redact.ts";
import { isSecretOrEncrypted } from "../../workspace/snapshot/secret-files.ts";
import type { Workspace, WorkspacePath } from "../../workspace/workspace.ts";
import { authorise, type ToolAction } from "../policy/authorise.ts";
import { spliceText } from "./splice.ts";
import { ToolError } from "./tool.ts";

interface ProjectFile {
  bytes: Buffer;
  /** Without a byte-order mark, and with U+FFFD for bytes that do not decode. */
  text: string;
}

const MAX_READABLE_BYTES = 40 * 1024 * 1024;

export function locateForReading(workspace: Workspace, path: string): WorkspacePath {
  const location = workspace.locate(path);
  if (!location) throw new ToolError(`${path} is outside the project. Use a path relative to the project's root.`);
  return location;
}

/** Resolves the path before the permission rules see it, so that a symlink or `..` cannot bypass a rule. */
export async function examinePath(
  { path = "." }: { path?: string },
  workspace: Workspace,
): Promise<Partial<ToolAction>> {
  const text = locateForReading(workspace, path).path || ".";
  return {
    targets: [{ text, spellings: [path] }],
    secretFiles: [text].filter((each) => isSecretOrEncrypted(workspace.config, each)),
  };
}

/**
 * Tests whether a call on `path` may cover a file below it. The rules have seen only `path`, so without this a rule such
 * as `search(private/*)` would not hold for a search of the whole project.
 */
export function createFileFilter(tool: string, path: string, workspace: Workspace, permissions: Permissions) {
  const decide = (text: string) => authorise({ tool, risk: "read_only", targets: [{ text }] }, permissions).verdict;
  const permitted = ["allow", decide(path), decide(locateForReading(workspace, path).path || ".")];
  return (file: string) => permitted.includes(decide(file));
}

export function locateForWriting(workspace: Workspace, path: string): WorkspacePath {
  const location = locateForReading(workspace, path);
  if (location.isInstalled || /(^|\/)\.git(\/|$)/i.test(location.path)) {
    throw new ToolError(`${path} is not one of the project's own files, and a change there would be thrown away.`);
  }
  return location;
}

export const statLocation = (location: WorkspacePath) => statSync(location.file, { throwIfNoEntry: false });

export async function readProjectFile(workspace: Workspace, location: WorkspacePath): Promise<ProjectFile> {
  const stats = statLocation(location);
  if (!stats) {
    const alike = (await workspace.files()).filter((path) => basename(path) === basename(location.path)).slice(0, 5);
    throw new ToolError(
      `${location.path} does not exist.${alike.length ? ` Did you mean ${alike.join(" or ")}?` : ""}`,
    );
  }
  if (!stats.isFile()) throw new ToolError(`${location.path || "."} is not a file. For a folder, use list_files.`);
  if (stats.size > MAX_READABLE_BYTES)
    throw new ToolError(`${location.path} is larger than 40 MiB. Use search or run_command.`);

  const file = decodeFile(readFileSync(location.file));
  if (!file) throw new ToolError(`${location.path} is not a text file.`);
  return file;
}

/** Null for a file that is not text. */
export function decodeFile(bytes: Buffer): ProjectFile | null {
  const text = decodeBytes(bytes);
  return text.includes("\0") ? null : { bytes, text };
}

export function writeProjectFile(location: WorkspacePath, text: string, old: ProjectFile | null): void {
  if (old && text.split(REDACTED).length > old.text.split(REDACTED).length && old.text !== "") {
    throw new ToolError(`${REDACTED} stands for a secret that you were not shown. Edit around it instead.`);
  }
  mkdirSync(dirname(location.file), { recursive: true });

  // Overwrite and then truncate. Truncating first makes ext4 flush the file to disk, which takes milliseconds.
  const bytes = old ? spliceText(old, text) : text;
  writeFileSync(location.file, bytes, { flag: old ? "r+" : "w" });
  truncateSync(location.file, Buffer.byteLength(bytes));
}
