import { existsSync, readdirSync } from "node:fs";
import type { Command } from "commander";
import { journalFolder } from "../../base/paths.ts";
import type { CommandContext } from "./context.ts";

/** An action whose code is loaded only when it runs, so that every command starts quickly. */
export function lazy<Name extends string, Args extends unknown[]>(
  load: () => Promise<Record<NoInfer<Name>, (context: CommandContext, ...args: Args) => Promise<void>>>,
  name: Name,
) {
  return async function (this: Command, ...args: Args) {
    const [{ createCommandContext }, actions] = await Promise.all([import("./context.ts"), load()]);
    const context = createCommandContext(this);

    const journals = journalFolder(context.app.paths);
    if (existsSync(journals) && readdirSync(journals).length)
      (await import("../../operations/results/apply-transaction.ts")).recoverApplies(context.app, context.caller);
    await actions[name](context, ...args);
  };
}
