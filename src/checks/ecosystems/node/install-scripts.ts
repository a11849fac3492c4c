// Lets an install go on when a dependency's install script fails. Such a script usually downloads something that the
// checks do not use, such as a browser, from a host that the sandbox does not allow.
import { shellQuote } from "../../parsing/shell.ts";

/**
 * npm, pnpm and Yarn 1 run install scripts through this shell. A script of the project itself must still succeed. npm
 * removes an optional package whose script fails, so that failure is passed on too.
 */
const SCRIPT_SHELL = `#!/bin/sh
unset npm_config_script_shell pnpm_config_script_shell
"$GOAL_SHELL" "$@" && exit
status=$?
[ -z "$npm_package_optional" ] || exit $status
case "\${PWD#"$GOAL_ROOT"}" in
  */node_modules/*) echo "$npm_package_name" >> "$0.failed" ;;
  *) exit $status ;;
esac
`;

export const TOLERATE_FAILED_SCRIPTS = {
  before: [
    `shell="$(mktemp)"; printf %s ${shellQuote(SCRIPT_SHELL)} > "$shell"; chmod +x "$shell"`,
    'export GOAL_SHELL="$0" GOAL_ROOT="$(pwd -P)" npm_config_script_shell="$shell" pnpm_config_script_shell="$shell"',
  ],
  after: [
    `[ ! -f "$shell.failed" ] || echo "goald warning: The install script failed for $(sort -u "$shell.failed" | xargs). ` +
      `A check that needs the script's output will fail."`,
  ],
};
