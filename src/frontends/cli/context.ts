import { resolve } from "node:path";
import { isatty } from "node:tty";
import type { Command } from "commander";
import { type App, createApp } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { formatMessage, toPublicJson } from "../next-steps.ts";
import { type Colours, coloursFor, confirm, sanitise } from "./terminal.ts";

/** The first argument of every command's handler. */
export interface CommandContext {
  app: App;
  caller: Caller;
  isJson: boolean;
  colours: Colours;
  /** Prints the command's result: `value` with --json, and otherwise what `text` returns. */
  print(value: unknown, text: () => string | Buffer | Promise<string | Buffer>): Promise<void>;
}

export function createCommandContext(command: Command): CommandContext {
  const { json: isJson = false, C: folder = "." } = command.optsWithGlobals<{ json?: boolean; C?: string }>();
  const isInteractive = isatty(0) && process.stderr.isTTY && !isJson;
  const { yellow } = coloursFor(process.stderr);

  const app = createApp(process.env);
  const caller: Caller = {
    folder: resolve(folder),
    env: process.env,
    signal: new AbortController().signal,
    warn: (message, nextSteps) => console.error(`${yellow("warning:")} ${sanitise(formatMessage(message, nextSteps))}`),
    ...(isInteractive && { confirm }),
  };
  return {
    app,
    caller,
    isJson,
    colours: coloursFor(process.stdout),
    async print(value, text) {
      const output = isJson ? toPublicJson(value) : await text();
      process.stdout.write(typeof output === "string" && output ? `${output}\n` : output);
    },
  };
}
