import type { ToolReader } from "../../ecosystem.ts";
import { programPattern, rewriteSteps } from "../../parsing/shell.ts";

const PYTEST = programPattern("pytest|py\\.test");
const STOPPED =
  /^!+ (stopping after \d+ failures|Interrupted: \d+ errors? during collection|xdist\S*Interrupted: stopping)/m;

/** pytest stops at a failure with -x or --maxfail, and runs no test at all if one file cannot be imported. */
export const keepGoing: ToolReader["keepGoing"] = ({ output }) => {
  if (!STOPPED.test(output)) return undefined;
  return {
    // The variable overrides the project's settings, but not the command's own flags.
    before: ['export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --maxfail=0 --continue-on-collection-errors"'],
    rewrite: (command) =>
      rewriteSteps(command, PYTEST, (text) =>
        / (-[a-z]*x|--exitfirst|--maxfail)/.test(text) ? `${text} --maxfail=0` : text,
      ),
  };
};
