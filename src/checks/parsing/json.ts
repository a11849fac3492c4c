import stripJsonComments from "strip-json-comments";
import type { z } from "zod";

/** Undefined for text that is not JSON of this shape. */
export function parseJsonAs<Schema extends z.ZodType>(schema: Schema, text = ""): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Those lines of a text that are JSON of this shape. */
export const parseJsonLines = <Schema extends z.ZodType>(schema: Schema, text: string) =>
  text.split("\n").flatMap((line) => {
    const value = line.startsWith("{") ? parseJsonAs(schema, line) : undefined;
    return value === undefined ? [] : [value];
  });

/** Turns the JSON of a file such as tsconfig.json, which allows comments and trailing commas, into plain JSON. */
export const toPlainJson = (text = "") => stripJsonComments(text, { trailingCommas: true, whitespace: false });
