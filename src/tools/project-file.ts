import { mkdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { decodeBytes } from "../config/text-file.ts";
import type { Action } from "../policy/authorise.ts";
import { REDACTED } from "../trace/redact.ts";
import { isSecretIn } from "../workspace/secret-files.ts";
import type { Place, Workspace } from "../workspace/workspace.ts";
import { spliceText } from "./splice.ts";
import { ToolError } from "./tool.ts";

export interface ProjectFile {
  bytes: Buffer;
  /** Without a byte-order mark, and with U+FFFD for bytes that do not decode. */
  text: string;
}

const LARGEST_FILE = 40 * 1024 * 1024;

export function placeToRead(workspace: Workspace, path: string): Place {
  const place = workspace.locate(path);
  if (!place) throw new ToolError(`${path} is outside the project. Use a path relative to the project's root.`);
  return place;
}

/** Rules are tried on where a path leads, so that no link or `..` gets round one. */
export async function examinePath({ path = "." }: { path?: string }, workspace: Workspace): Promise<Partial<Action>> {
  const text = placeToRead(workspace, path).path || ".";
  return {
    parts: [{ text, readings: [path] }],
    secretFiles: [text].filter((each) => isSecretIn(workspace.site, each)),
  };
}

export function placeToWrite(workspace: Workspace, path: string): Place {
  const place = placeToRead(workspace, path);
  if (place.isInstalled || /(^|\/)\.git(\/|$)/i.test(place.path)) {
    throw new ToolError(`${path} is not one of the project's own files, and a change there would be thrown away.`);
  }
  return place;
}

export const statsOf = (place: Place) => statSync(place.file, { throwIfNoEntry: false });

export async function readProjectFile(workspace: Workspace, place: Place): Promise<ProjectFile> {
  const stats = statsOf(place);
  if (!stats) {
    const alike = (await workspace.files()).filter((path) => basename(path) === basename(place.path)).slice(0, 5);
    throw new ToolError(`${place.path} does not exist.${alike.length ? ` Did you mean ${alike.join(" or ")}?` : ""}`);
  }
  if (!stats.isFile()) throw new ToolError(`${place.path || "."} is not a file. For a folder, use list_files.`);
  if (stats.size > LARGEST_FILE) throw new ToolError(`${place.path} is larger than 40 MiB. Use search or run_command.`);

  const file = decodeFile(readFileSync(place.file));
  if (!file) throw new ToolError(`${place.path} is not a text file.`);
  return file;
}

/** Null for a file that is not text. */
export function decodeFile(bytes: Buffer): ProjectFile | null {
  const text = decodeBytes(bytes);
  return text.includes("\0") ? null : { bytes, text };
}

export function writeProjectFile(place: Place, text: string, old: ProjectFile | null): void {
  if (old && text.split(REDACTED).length > old.text.split(REDACTED).length && old.text !== "") {
    throw new ToolError(`${REDACTED} stands for a secret that you were not shown. Edit around it instead.`);
  }
  mkdirSync(dirname(place.file), { recursive: true });

  // Emptying an old file first would have ext4 write it to disk at once, which takes milliseconds.
  const bytes = old ? spliceText(old, text) : text;
  writeFileSync(place.file, bytes, { flag: old ? "r+" : "w" });
  truncateSync(place.file, Buffer.byteLength(bytes));
}
