import { z } from "zod";
import type { Check } from "../../check.ts";
import type { Instrumentation } from "../../ecosystem.ts";
import { parseJsonAs } from "../../parsing/json.ts";
import { programPattern, withFlags } from "../../parsing/shell.ts";

export const cargoPattern = (commands: string) => programPattern(`cargo (\\+\\S+ )?(${commands})`);
export const CARGO_COMPILES = cargoPattern("check|build|clippy|test");

const call = z.object({ file_name: z.string(), line_start: z.number(), column_start: z.number() });
const span = call.extend({
  is_primary: z.boolean(),
  label: z.string().nullish(),
  expansion: z.object({ span: call }).nullish(),
});

export const compilerMessageSchema = z.object({
  message: z.object({
    level: z.string(),
    message: z.string(),
    code: z.object({ code: z.string() }).nullish(),
    spans: z.array(span),
    rendered: z.string().nullish(),
  }),
});

export const artifactSchema = z.object({ executable: z.string(), target: z.object({ src_path: z.string() }) });

/** Asks for JSON with a flag, because cargo has no variable for it. Cargo calls inside a Makefile still print text. */
export const requestCargoJson = ({ command }: Check): Instrumentation =>
  /--message-format|\|/.test(command) ? {} : { command: withFlags(command, CARGO_COMPILES, "--message-format=json") };

export const cargoJsonToText = (output: string) =>
  output.replace(/^\{"reason":.*\n?/gm, (line) => parseJsonAs(compilerMessageSchema, line)?.message.rendered ?? "");
