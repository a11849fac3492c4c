import { formatPaths } from "../../workspace/git/file-names.ts";
import { hasConflictMarkers } from "../../workspace/git/merge.ts";
import type { Validator } from "./validator.ts";

/** Rejects a result that leaves a conflict unresolved. No check would notice that in a document. */
export const conflictMarkersValidator: Validator = {
  name: "conflicts",

  async judge({ spec, changes, workspaceConfig }) {
    if (!spec.revision?.conflicts.length || spec.subtask) return {};

    const files = changes.flatMap(({ after }) => after ?? []);
    const contents = await workspaceConfig.repository.read(files);
    const unresolved = files.filter((_, index) => hasConflictMarkers(String(contents[index]))).map(({ path }) => path);
    if (unresolved.length) return { rejected: { why: `conflict markers are left in ${formatPaths(unresolved)}` } };
    return { concerns: [`The earlier work conflicted with newer changes in ${formatPaths(spec.revision.conflicts)}.`] };
  },
};
