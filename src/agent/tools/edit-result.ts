// What the writing tools tell the model, so that it does not have to read the file again.

import { structuredPatch } from "diff";
import { truncateEnd } from "../../base/text.ts";
import { findNewSyntaxError } from "../../checks/syntax/errors.ts";

const MAX_LINES_SHOWN = 6;
const MAX_LINE_LENGTH = 160;
const MAX_EDIT_LENGTH = 2000;

/** Shows each changed place as it is now. A single place is shown with the line before and after it. */
export function showChangedLines(before: string, after: string, count: number): string {
  const options = { context: count > 1 ? 0 : 1, maxEditLength: MAX_EDIT_LENGTH };
  const lines = (structuredPatch("", "", before, after, "", "", options)?.hunks ?? []).flatMap((hunk) =>
    hunk.lines
      .filter((line) => /^[ +]/.test(line))
      .map((line, index) => `${hunk.newStart + index}: ${truncateEnd(line.slice(1), MAX_LINE_LENGTH).trimEnd()}`),
  );
  const half = MAX_LINES_SHOWN / 2;
  return (lines.length > MAX_LINES_SHOWN ? [...lines.slice(0, half), "…", ...lines.slice(-half)] : lines).join("\n");
}

/** A warning to append to the tool's result, or an empty text. */
export async function warnOfSyntaxError(path: string, before: string, after: string): Promise<string> {
  const line = await findNewSyntaxError(path, before, after);
  if (!line) return "";
  const text = truncateEnd(after.split("\n")[line - 1]?.trim() ?? "", MAX_LINE_LENGTH);
  return `\nThe file is saved, but it now seems to have a syntax error at or after line ${line}: ${text}`;
}
