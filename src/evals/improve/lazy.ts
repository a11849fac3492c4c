import type { Improve } from "../../daemon/improver.ts";

/** Handed to the daemon, so that it loads the evals only when a scheduled improvement is due. */
export const improve: Improve = async (app, caller, options) =>
  (await import("./improve.ts")).improve(app, caller, options);
