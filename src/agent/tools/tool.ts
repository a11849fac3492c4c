import { z } from "zod";
import type { Risk } from "../../base/config/permission-rule.ts";
import type { Permissions } from "../../base/config/settings.ts";
import type { ToolDefinition } from "../../models/model.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { ToolAction } from "../policy/authorise.ts";

export interface ToolContext {
  workspace: Workspace;
  permissions: Permissions;
  signal: AbortSignal;
  /** The id that the model gave this call. */
  callId?: string;
}

/**
 * A function that the model can call. `callTool` validates the arguments, applies the user's permission rules, masks
 * secrets and logs the call, so a tool only has to do its work.
 *
 * To add one, write a file like read-file.ts, list the tool in `AGENT_TOOLS` and its name in `BUILT_IN_TOOLS`, and give
 * it example arguments in test/seams.test.ts.
 */
export interface Tool<Args = unknown> {
  name: string;
  /** Tells the model what the tool does. Keep it short, because it is sent with every request. */
  description: string;
  /** The arguments, as a zod object. */
  schema: z.ZodType<Args>;
  /** Decides whether a call needs the user's approval when no permission rule matches it. */
  risk: Risk;
  /** Returns the text that the model sees. Throw a `ToolError` to tell the model what it did wrong. */
  run(args: Args, context: ToolContext): Promise<string>;

  /** Lists the paths, commands or URLs that a call touches, so that a rule such as `read_file(src/*)` can match it. */
  examine?(args: NoInfer<Args>, workspace: Workspace): Promise<Partial<ToolAction>>;
  /** Whether a call can have effects outside the workspace. Such a call is not repeated after a crash. */
  reachesOutside?(workspace: Workspace): boolean;
  /** Whether a call leaves the workspace alone and takes long, so that such calls of one reply should run side by side. */
  isParallel?(args: Record<string, unknown>): boolean;
  /** The tool only edits files, deterministically. A checkpoint then stores the call, which is quicker than a tree. */
  replayable?: boolean;
  /** A successful call ends the agent's run, and its arguments are the run's result. */
  submits?: boolean;
  /**
   * The agent's last message, if the call has one. It ends the run when it is the last call of a reply, and every result
   * of that reply is routine.
   */
  readLastMessage?(args: Record<string, unknown>): string | undefined;
  /** Whether a result tells the model nothing that it must read. That of a `replayable` tool never does. */
  isRoutine?(result: string): boolean;
  /** The default is one minute. */
  timeoutMs?: number;
  /** A JSON Schema to show the model instead of the one that is derived from `schema`. */
  parameters?: Record<string, unknown>;
}

/** A mistake by the model. The message goes back to the model, so it should say how to correct the call. */
export class ToolError extends Error {}

/** Lets TypeScript infer the type of the arguments from the schema. */
export const defineTool = <Args>(tool: Tool<Args>): Tool<Args> => tool;

/** Small models often send a number as text. */
export const positiveIntegerSchema = z.preprocess(
  (value) => (typeof value === "string" ? Number(value) : value),
  z.int().min(1),
);

export const booleanSchema = z.preprocess(
  (value) => (value === "true" || value === "false" ? value === "true" : value),
  z.boolean(),
);

/** The description of a tool that is sent to the model. */
export function toToolDefinition({ name, description, schema, parameters: given }: Tool): ToolDefinition {
  if (given) return { name, description, parameters: given };

  const { $schema, ...parameters } = z.toJSONSchema(schema, {
    override({ jsonSchema }) {
      delete jsonSchema.additionalProperties;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return { name, description, parameters };
}
