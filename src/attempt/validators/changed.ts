import type { Validator } from "./validator.ts";

/** Rejects an attempt that changed nothing. A read-only team has to give an answer instead. */
export const changedValidator: Validator = {
  name: "change",

  async judge({ spec, changes, work }) {
    const isFinished = work.ending === "finished";
    if (spec.team?.readOnly) {
      return isFinished && work.report ? {} : { rejected: { why: work.report || "no answer was given" } };
    }

    // A subtask with a check may change nothing, because other subtasks may have done its work. Its check then decides.
    const { subtask } = spec;
    const isUnrevised = spec.revision?.kind === "change" && work.tree === spec.revision.tree;
    const isChanged = subtask
      ? work.tree !== subtask.base || subtask.checks.length || subtask.isOptional
      : changes.length && !isUnrevised;
    if (isChanged) return {};

    if (spec.executor === "fixers" && !isFinished) return { rejected: { why: work.report } };

    const why = isFinished ? "no file was changed" : `no file was changed. ${work.report}`;
    return { rejected: { why, feedback: "Saying that it is done does nothing. Change the files with the tools." } };
  },
};

/** Rejects a result if git could not store some of the executor's changes, even if it passes every check. */
export const completeTreeValidator: Validator = {
  name: "carried",
  judge: async ({ work }) => (work.notCarried?.length ? { rejected: { why: work.notCarried.join("\n") } } : {}),
};
