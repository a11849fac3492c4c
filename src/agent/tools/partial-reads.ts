import { formatCount } from "../../base/units.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { ToolError } from "./tool.ts";

export const MAX_LINE_LENGTH = 2000;

export const formatRangeMarker = (first: number, last: number, total: number) =>
  `[lines ${first} to ${last} of ${total}]`;

/**
 * Matches the markers that tell the model that it sees only part of a text: the one above, and those of
 * `truncateEnd` and `truncateMiddle`.
 */
export const PARTIAL_VIEW_MARKER = /\[(lines \d+ to \d+ of \d+|… the line goes on|… \d+ \w+ left out …)\]$/;

/** New content counts as a copy of what the model read if it keeps this share of those lines. */
const COPIED_SHARE = 0.8;

/** For each file that `read_file` has shown, the lines that the model has not seen yet. */
const unreadLines = new WeakMap<Workspace, Map<string, Set<string>>>();

export function recordRead(workspace: Workspace, path: string, all: string[], shown: string[]): void {
  const files = unreadLines.get(workspace) ?? new Map<string, Set<string>>();
  const unread = files.get(path) ?? new Set(all);
  for (const line of shown) unread.delete(line);
  unreadLines.set(workspace, files.set(path, unread));
}

/**
 * A model that has read only part of a file sometimes writes that part back as the whole file. This refuses such a
 * write, which would delete the rest.
 */
export function refusePartialRewrite(workspace: Workspace, path: string, old: string, content: string): void {
  const unread = unreadLines.get(workspace)?.get(path);
  if (!unread?.size) return;

  const lines = old.split(/\r?\n/).filter((line) => line.trim());
  const written = new Set(content.split(/\r?\n/));
  const shown = lines.filter((line) => !unread.has(line));
  const lost = lines.filter((line) => unread.has(line) && !written.has(line));

  const changed = shown.filter((line) => !written.has(line));
  const isCopy = changed.length <= Math.ceil(shown.length * (1 - COPIED_SHARE));
  if (isCopy && lost.length > (lines.length - shown.length) / 2) {
    throw new ToolError(
      `You have read only part of ${path}, and this would delete ${formatCount(lost.length, "line")} that you have not seen whole. Nothing was written. Use edit_file, or first read the rest with start_line.`,
    );
  }
}
