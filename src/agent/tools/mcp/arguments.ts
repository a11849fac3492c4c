import type { Tool as OfferedTool } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { z } from "zod";
import { isObject } from "../../../models/tool-calls.ts";

type InputSchema = OfferedTool["inputSchema"];
export type McpArguments = Record<string, unknown>;

/** The schema as the model sees it. The APIs want `properties`, and refuse these keywords at the top. */
export function toToolParameters(schema: InputSchema): Record<string, unknown> {
  const { $schema, oneOf, anyOf, allOf, not, ...rest } = withPlainArrays(schema);
  return { ...rest, properties: rest.properties ?? {} };
}

/**
 * One array can fail every request: OpenAI refuses it without `items`, and Anthropic refuses draft 7's tuples. The
 * SDK's validator misreads the newer tuples. So a tuple becomes a list of any of its members, and the server judges.
 */
function withPlainArrays(schema: InputSchema): InputSchema {
  const plain = (_: string, value: unknown) => {
    if (!isObject(value) || ![value.type].flat().includes("array")) return value;

    const { prefixItems, items, additionalItems, ...rest } = value;
    const members = [prefixItems, items, additionalItems].flat().filter(isObject);
    return { ...rest, items: members.length > 1 ? { anyOf: members } : (members[0] ?? {}) };
  };
  return JSON.parse(JSON.stringify(schema, plain));
}

/** Accepts what the server's whole schema accepts. */
export function toArgumentsSchema(schema: InputSchema): z.ZodType<McpArguments> {
  let findProblem: ReturnType<typeof compile> | undefined;
  // Nulls have been dropped on the way here, but a required argument may well be null.
  const nulls = Object.fromEntries((schema.required ?? []).map((name) => [name, null]));

  return z.record(z.string(), z.unknown()).transform((args, context) => {
    findProblem ??= compile(schema);
    const problem = findProblem(args);
    if (!problem) return args;
    if (!findProblem({ ...nulls, ...args })) return { ...nulls, ...args };

    context.addIssue({ code: "custom", message: problem.replace(/(?<=^|, )data(\/| )/g, "") });
    return z.NEVER;
  });
}

function compile(schema: InputSchema): (args: McpArguments) => string | undefined {
  try {
    // A validator for each schema, because one would take two schemas with the same `$id` for the same.
    const validate = new AjvJsonSchemaValidator().getValidator(withPlainArrays(schema));
    return (args) => validate(args).errorMessage;
  } catch {
    // Such as a pattern in another language's dialect. The server is then the only judge.
    return () => undefined;
  }
}
