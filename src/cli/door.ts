import { resolve } from "node:path";
import { isatty } from "node:tty";
import type { Command } from "commander";
import { formatMessage, toPublicJson } from "../frontends/next-steps.ts";
import { type Caller, createCaller } from "../operations/caller.ts";
import { type Colours, coloursFor, confirm, plain } from "./terminal.ts";

/** What a command has to work with. */
export interface Door {
  caller: Caller;
  isJson: boolean;
  colours: Colours;
  /** Prints the command's one result: the value under --json, else its text. */
  answer(value: unknown, text: () => string | Buffer | Promise<string | Buffer>): Promise<void>;
}

export function openDoor(command: Command): Door {
  const { json: isJson = false, C: folder = "." } = command.optsWithGlobals<{ json?: boolean; C?: string }>();
  const isAttended = isatty(0) && process.stderr.isTTY && !isJson;
  const { yellow } = coloursFor(process.stderr);

  const caller = createCaller({
    folder: resolve(folder),
    env: process.env,
    signal: new AbortController().signal,
    warn: (message, nextSteps) => console.error(`${yellow("warning:")} ${plain(formatMessage(message, nextSteps))}`),
    ...(isAttended && { confirm }),
  });
  return {
    caller,
    isJson,
    colours: coloursFor(process.stdout),
    async answer(value, text) {
      const output = isJson ? toPublicJson(value) : await text();
      process.stdout.write(typeof output === "string" && output ? `${output}\n` : output);
    },
  };
}
