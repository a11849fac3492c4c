import { existsSync, readdirSync } from "node:fs";
import type { Command } from "commander";
import { journalFolder } from "../config/paths.ts";
import type { Door } from "./door.ts";

/** An action whose code is loaded only when it runs, so that every command starts quickly. */
export function lazy<Name extends string, Args extends unknown[]>(
  load: () => Promise<Record<NoInfer<Name>, (door: Door, ...args: Args) => Promise<void>>>,
  name: Name,
) {
  return async function (this: Command, ...args: Args) {
    const [{ openDoor }, actions] = await Promise.all([import("./door.ts"), load()]);
    const door = openDoor(this);

    const journals = journalFolder(door.caller.paths);
    if (existsSync(journals) && readdirSync(journals).length)
      (await import("../operations/apply-transaction.ts")).recoverApplies(door.caller);
    await actions[name](door, ...args);
  };
}
