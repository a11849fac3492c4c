import type { Command } from "commander";
import type { Door } from "./door.ts";

/** An action whose code is loaded only when it runs, so that every command starts quickly. */
export function lazy<Name extends string, Args extends unknown[]>(
  load: () => Promise<Record<NoInfer<Name>, (door: Door, ...args: Args) => Promise<void>>>,
  name: Name,
) {
  return async function (this: Command, ...args: Args) {
    const [{ openDoor }, actions] = await Promise.all([import("./door.ts"), load()]);
    await actions[name](openDoor(this), ...args);
  };
}
