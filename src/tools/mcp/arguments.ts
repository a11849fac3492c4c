import type { Tool as OfferedTool } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { z } from "zod";

type InputSchema = OfferedTool["inputSchema"];
export type Arguments = Record<string, unknown>;

/** The schema as the model sees it. The APIs want `properties`, and refuse these keywords at the top. */
export function parametersOf({ $schema, oneOf, anyOf, allOf, not, ...schema }: InputSchema): Record<string, unknown> {
  return { ...schema, properties: schema.properties ?? {} };
}

/** Accepts what the server's whole schema accepts. */
export function argumentsSchema(schema: InputSchema): z.ZodType<Arguments> {
  let problemWith: ReturnType<typeof compile> | undefined;
  // Nulls have been dropped on the way here, but a required argument may well be null.
  const nulls = Object.fromEntries((schema.required ?? []).map((name) => [name, null]));

  return z.record(z.string(), z.unknown()).transform((args, context) => {
    problemWith ??= compile(schema);
    const problem = problemWith(args);
    if (!problem) return args;
    if (!problemWith({ ...nulls, ...args })) return { ...nulls, ...args };

    context.addIssue({ code: "custom", message: problem.replace(/(?<=^|, )data(\/| )/g, "") });
    return z.NEVER;
  });
}

function compile(schema: InputSchema): (args: Arguments) => string | undefined {
  try {
    // A validator for each schema, because one would take two schemas with the same `$id` for the same.
    const validate = new AjvJsonSchemaValidator().getValidator(schema);
    return (args) => validate(args).errorMessage;
  } catch {
    // Such as a pattern in another language's dialect. The server is then the only judge.
    return () => undefined;
  }
}
