// Garbage collection, backup and restore run one at a time. Otherwise the collector could delete git objects that the
// database being copied still refers to.

import { UserError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import { withTimeout } from "../../base/timeout.ts";
import { takeLock, waitForLock } from "../../state/store/lock.ts";
import type { Caller } from "../caller.ts";

const MAX_WAIT_MS = 5 * 60_000;

export const takeMaintenanceLock = (paths: Paths) => takeLock(paths.state, "gc");

export function waitForMaintenanceLock(paths: Paths, { signal, warn }: Caller) {
  const timeout = new UserError(
    "Another gc, backup or restore is still under way, so nothing was done. Try again later.",
  );
  return withTimeout(signal, MAX_WAIT_MS, timeout, (limited) =>
    waitForLock(paths.state, "gc", limited, () => warn("Waiting for another gc, backup or restore to end.")),
  );
}
