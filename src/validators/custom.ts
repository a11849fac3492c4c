import { messageOf } from "../config/user-error.ts";
import type { Ports } from "../executors/executor.ts";
import { ExtensionError } from "../extensions/load.ts";
import { withTimeout } from "../sandbox/timeout.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { Validator } from "./validator.ts";

const TIMEOUT_MS = 10 * 60_000;

/** Validators from the user's own code. They can reject a result, and one that breaks has not approved it. */
export const custom: Validator<Ports> = {
  name: "custom",

  async judge({ spec, site, work, changes }, { extensions, deadline }) {
    const change = { goal: spec.text, files: changes.map(({ path }) => path) };

    for (const validator of extensions.validators) {
      const objection = await Workspace.with(
        site,
        work.tree,
        { purpose: "checks", signal: deadline },
        ({ root: folder }) =>
          withTimeout(deadline, TIMEOUT_MS, new Error("it took over ten minutes"), async (signal) =>
            validator.judge(change, { folder, signal }),
          ),
      ).catch((error: unknown) => {
        deadline.throwIfAborted();
        throw new ExtensionError(`The validator ${validator.name} failed: ${messageOf(error)}.`);
      });
      if (objection !== undefined) return { rejected: { why: `${validator.name} objected: ${objection}` } };
    }
    return { notes: extensions.validators.map(({ name }) => `The validator ${name} had no objection.`) };
  },
};
