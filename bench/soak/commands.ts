import { execFile } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { GOAL } from "../support/scratch-project.ts";

const POLL_MS = 50;
export const TIMEOUT_MS = 15 * 60_000;

export const commandWith = (options, ...args) =>
  promisify(execFile)(process.execPath, [GOAL, ...args.map(String), "--json"], options);
export const command = (...args) => commandWith({}, ...args);

/** Returns the first truthy result of `look`. It polls, because no connection to the daemon outlasts a kill. */
export async function waitFor(what, look) {
  for (const deadline = Date.now() + TIMEOUT_MS; Date.now() < deadline; await delay(POLL_MS)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`It waited in vain for ${what}.`);
}
