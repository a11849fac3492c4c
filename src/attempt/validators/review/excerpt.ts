import { truncateMiddle } from "../../../base/text.ts";
import type { WorkspaceConfig } from "../../../workspace/workspace-config.ts";
import { formatFileDiff, readDiff } from "./diff.ts";

const MAX_EXCERPT_LENGTH = 40_000;

/**
 * A diff of limited length, from which a model can draw learnings. Each file gets an equal share, so a large one cannot
 * hide the others.
 */
export async function readDiffExcerpt(
  workspaceConfig: Pick<WorkspaceConfig, "repository">,
  from: string,
  to: string,
): Promise<string> {
  const files = (await readDiff(workspaceConfig, from, to)).map(formatFileDiff);
  const whole = files.join("");
  if (whole.length <= MAX_EXCERPT_LENGTH) return whole;

  const share = Math.max(300, Math.floor(MAX_EXCERPT_LENGTH / files.length));
  return truncateMiddle(files.map((file) => truncateMiddle(file, share)).join(""), MAX_EXCERPT_LENGTH + 5000);
}
