import type { Improve } from "../../daemon/improver.ts";

/** For the daemon, which should not load the evals before a slot needs them. */
export const improve: Improve = async (app, caller, options) =>
  (await import("./improve.ts")).improve(app, caller, options);
