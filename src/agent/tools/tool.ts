import { z } from "zod";
import type { Permissions } from "../../base/config/settings.ts";
import type { ToolDefinition } from "../../models/model.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Risk, ToolAction } from "../policy/authorise.ts";

export interface ToolContext {
  workspace: Workspace;
  permissions: Permissions;
  signal: AbortSignal;
}

export interface Tool<Args = unknown> {
  name: string;
  /** For the model. Every word is paid for at every step. */
  description: string;
  schema: z.ZodType<Args>;
  /** JSON Schema to show the model in place of the one made from `schema`. */
  parameters?: Record<string, unknown>;
  risk: Risk;
  /** What a call would do, for the rules to be tried on. */
  examine?(args: NoInfer<Args>, workspace: Workspace): Promise<Partial<ToolAction>>;
  /** A valid call ends the agent's work, with its arguments as the result. */
  submits?: boolean;
  /** It only changes files, the same way each time. A checkpoint holds such a call, which is quicker than a tree. */
  replayable?: boolean;
  timeoutMs?: number;
  /** Whether a call can have effects that are not undone with the workspace. Such a call never runs twice by itself. */
  reachesOutside?(workspace: Workspace): boolean;
  run(args: Args, context: ToolContext): Promise<string>;
}

/** Something that the model got wrong, in words that help it to get it right. */
export class ToolError extends Error {}

export const defineTool = <Args>(tool: Tool<Args>): Tool<Args> => tool;

/** Small models often send a number as text. */
export const positiveIntegerSchema = z.preprocess(
  (value) => (typeof value === "string" ? Number(value) : value),
  z.int().min(1),
);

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
