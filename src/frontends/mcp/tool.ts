import type { Tool, ToolAnnotations } from "@modelcontextprotocol/server";
import { z } from "zod";
import { UserError } from "../../base/errors.ts";
import { didYouMean } from "../../base/suggest.ts";
import type { App } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { explainUserOnlyOption } from "../../operations/goals/for-agents.ts";

export interface ServedTool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  name: string;
  title: string;
  description: string;
  annotations: ToolAnnotations;
  shape: Shape;
  /** An object is sent as truncated JSON. A string is sent unchanged, so the tool must keep it short. */
  run(args: z.infer<z.ZodObject<Shape>>, app: App, caller: Caller): Promise<object | string>;
}

export const defineServedTool = <Shape extends z.ZodRawShape>(tool: ServedTool<Shape>): ServedTool => tool;

export function toMcpDefinition({ name, title, description, annotations, shape }: ServedTool): Tool {
  const { $schema, ...schema } = z.toJSONSchema(z.strictObject(shape), { io: "input" });
  return { name, title, description, annotations, inputSchema: schema as Tool["inputSchema"] };
}

/** Validates a call's arguments. The error lists every problem, so that the agent can fix them all in one more call. */
export function parseArguments({ name: tool, shape }: ServedTool, given: Record<string, unknown>) {
  const names = Object.keys(shape);
  const unknown = Object.keys(given)
    .filter((name) => !names.includes(name))
    .map(
      (name) => `${name}: ${explainUserOnlyOption(name) ?? `${tool} has no such argument. ${didYouMean(name, names)}`}`,
    );

  // Some models send null for each argument that they leave out.
  const present = Object.entries(given).filter(([, value]) => value !== null);
  const { data, error } = z.object(shape).safeParse(Object.fromEntries(present));
  const invalid = error?.issues.map(({ path, message }) => `${path.join(".")}: ${message}.`) ?? [];

  if (!data || unknown.length) throw new UserError([...unknown, ...invalid, "Nothing was done."].join("\n"));
  return data;
}
