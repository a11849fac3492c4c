// From 24.04 on, Ubuntu gives a program's user namespace no rights unless an AppArmor profile allows them.
import { join } from "node:path";
import { realPath, tryReadText, tryStat } from "../host-files.ts";

const RESTRICTION = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
const PROFILE = "/etc/apparmor.d/goald-bwrap";
/** The namespace was created, and the first use of it was denied. A container refuses to create it at all. */
const DENIED = /setting up uid map: Permission denied|loopback: Failed RTM_NEW(ADDR|LINK)/;

export const isStoppedByAppArmor = (stderr: string) => DENIED.test(stderr) && tryReadText(RESTRICTION).trim() !== "0";

/** The commands that allow user namespaces for bubblewrap alone. A profile applies to a program's real path. */
export function formatProfileCommands(path: string | undefined): string {
  const onPath = (path ?? "").split(":").map((folder) => realPath(join(folder, "bwrap")));
  // The path goes into a command for root, so it must need no quoting.
  const program = onPath.find((file) => /^\/[\w/.+-]+$/.test(file) && tryStat(file)?.isFile()) ?? "/usr/bin/bwrap";
  const profile = `abi <abi/4.0>, profile goald-bwrap ${program} flags=(unconfined) { userns, }`;
  return `  echo '${profile}' | sudo tee ${PROFILE}\n  sudo apparmor_parser --replace ${PROFILE}`;
}
