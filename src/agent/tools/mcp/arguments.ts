import type { JsonSchemaType, Tool as OfferedTool } from "@modelcontextprotocol/client";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { z } from "zod";
import { isRecord } from "../../../base/json.ts";

type InputSchema = OfferedTool["inputSchema"];
type McpArguments = Record<string, unknown>;

/** Converts an MCP tool's schema for the model APIs, which require `properties` and refuse these top-level keywords. */
export function toToolParameters(schema: InputSchema): Record<string, unknown> {
  const { $schema, oneOf, anyOf, allOf, not, ...rest } = withPlainArrays(schema);
  return { ...rest, properties: rest.properties ?? {} };
}

/**
 * Rewrites array schemas, because a single unsupported one makes every request fail. OpenAI refuses an array without
 * `items`, Anthropic refuses draft 7 tuples, and the MCP SDK's validator misreads newer tuples. So a tuple becomes a
 * list of any of its member types, and the server does the exact validation.
 */
function withPlainArrays(schema: InputSchema): InputSchema {
  const plain = (_: string, value: unknown) => {
    if (!isRecord(value) || ![value.type].flat().includes("array")) return value;

    const { prefixItems, items, additionalItems, ...rest } = value;
    const members = [prefixItems, items, additionalItems].flat().filter(isRecord);
    return { ...rest, items: members.length > 1 ? { anyOf: members } : (members[0] ?? {}) };
  };
  return JSON.parse(JSON.stringify(schema, plain));
}

/** A zod schema that validates arguments against the MCP tool's JSON Schema. */
export function toArgumentsSchema(schema: InputSchema): z.ZodType<McpArguments> {
  let findProblem: ReturnType<typeof compile> | undefined;
  // `parseToolArgs` has dropped null arguments, but a required argument may validly be null.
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
    // Each schema gets its own validator, because a shared one would confuse two schemas with the same `$id`.
    const validate = new AjvJsonSchemaValidator().getValidator(withPlainArrays(schema) as JsonSchemaType);
    return (args) => validate(args).errorMessage;
  } catch {
    // The schema does not compile, for example because of a non-JavaScript pattern. Leave validation to the server.
    return () => undefined;
  }
}
