import { errorMessage } from "../../base/errors.ts";
import { ExtensionError } from "../../base/extensions/load.ts";
import { withTimeout } from "../../base/timeout.ts";
import { Workspace } from "../../workspace/workspace.ts";
import type { AttemptPorts } from "../ports.ts";
import type { Validator } from "./validator.ts";

const TIMEOUT_MS = 10 * 60_000;

/** Runs the validators from the user's modules. If one throws, the goal stops instead of accepting the result. */
export const customValidator: Validator<AttemptPorts> = {
  name: "custom",

  async judge({ spec, workspaceConfig, work, changes }, { extensions, deadline }) {
    const change = { goal: spec.text, files: changes.map(({ path }) => path) };

    for (const validator of extensions.validators) {
      const objection = await Workspace.with(
        workspaceConfig,
        work.tree,
        { purpose: "checks", signal: deadline },
        ({ root: folder }) =>
          withTimeout(deadline, TIMEOUT_MS, new Error("it took over ten minutes"), async (signal) =>
            validator.judge(change, { folder, signal }),
          ),
      ).catch((error: unknown) => {
        deadline.throwIfAborted();
        throw new ExtensionError(`The validator ${validator.name} failed: ${errorMessage(error)}.`);
      });
      if (objection !== undefined) return { rejected: { why: `${validator.name} objected: ${objection}` } };
    }
    return { notes: extensions.validators.map(({ name }) => `The validator ${name} had no objection.`) };
  },
};
