import type { z } from "zod";

// One that is left open takes the rest, or the search for its end would start again at every quote.
const STRING_OR_COMMENT = /("(?:\\.|[^"\\])*"?)|\/\/[^\n]*|\/\*.*?(?:\*\/|$)/gs;
const STRING_OR_LAST_COMMA = /("(?:\\.|[^"\\])*"?)|,(?=\s*[}\]])/g;

/** Undefined for text that is not JSON of this shape. */
export function parseJson<Schema extends z.ZodType>(schema: Schema, text = ""): z.output<Schema> | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Those lines of a text that are JSON of this shape. */
export const parseJsonLines = <Schema extends z.ZodType>(schema: Schema, text: string) =>
  text.split("\n").flatMap((line) => {
    const value = line.startsWith("{") ? parseJson(schema, line) : undefined;
    return value === undefined ? [] : [value];
  });

/** Config files allow comments and a comma after the last item. */
export const stripJsonComments = (text = "") =>
  text.replace(STRING_OR_COMMENT, "$1").replace(STRING_OR_LAST_COMMA, "$1");
