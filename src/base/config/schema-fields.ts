// The building blocks of the schemas for settings and team files. They accept what people usually write in YAML.

import { z } from "zod";
import { UserError } from "../errors.ts";
import { isRecord } from "../json.ts";
import { parseCount, parseDuration, parseFraction, parsePrice, parseRetention } from "../parse-units.ts";
import { didYouMean, normalizeName } from "../suggest.ts";
import { parseYaml } from "../yaml.ts";
import { toNameList, toPathList } from "./lists.ts";

/** A mapping with fixed keys, which may be written in any letter case. A key with no value counts as absent. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = Object.keys(shape);
  const normalizeKeys = (value: unknown, context: z.RefinementCtx) => {
    if (!isRecord(value)) return value;

    const normalized: Record<string, unknown> = {};
    for (const [key, inner] of Object.entries(value)) {
      const name = keys.find((known) => normalizeName(known) === normalizeName(key));
      const message = name ? "is set twice." : `is not a setting. ${didYouMean(key, keys)}`;
      if (!name || name in normalized) context.addIssue({ code: "custom", path: [key], message });
      else if (inner !== null) normalized[name] = inner;
    }
    return normalized;
  };
  return z.preprocess(normalizeKeys, z.object(shape, "must hold `key: value` lines."));
}

/** A field that `parse` reads. A `UserError` from it becomes the field's issue. */
export function parsed<Value>(parse: (value: unknown) => Value) {
  return z.unknown().transform((value, context) => {
    try {
      return parse(value);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      context.addIssue({ code: "custom", message: `${error.message}.` });
      return z.NEVER;
    }
  });
}

// YAML reads the command `true` as a boolean, and the tag `2024` as a number. This turns them back into text.
export const text = z.preprocess(
  (value) => (typeof value === "boolean" || typeof value === "number" ? String(value) : value),
  z.string("must be text.").trim().min(1, "must not be empty."),
);
export const listOf = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item));
export const namesOf = <Item extends z.ZodType>(item: Item) => z.preprocess(toNameList, z.array(item));
export const names = namesOf(text);
export const paths = z.preprocess(toPathList, z.array(text));
export const mapOf = <Value extends z.ZodType>(value: Value) =>
  z.record(z.string(), value, "must hold `name: value` lines.");
export const count = parsed(parseCount);
export const duration = parsed(parseDuration);
export const longDuration = parsed(parseRetention);
export const fraction = parsed(parseFraction).refine((value) => value <= 1, "must be a share from 0 to 1.");
export const price = parsed(parsePrice);
export const variable = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, not its value.");

export const address = text
  .pipe(z.url({ protocol: /^https?$/, abort: true, error: "must be an http or https address." }))
  .refine((url) => !new URL(url).username && !new URL(url).password, "must not hold a user name or password.");

/** Parses YAML against a schema. The error for the first issue names its file, line and key. */
export function readYaml<Value>(shape: z.ZodType<Value>, source: string, file: string): Value {
  const yaml = parseYaml(source, file);
  const result = shape.safeParse(yaml.value ?? {});
  if (result.success) return result.data;

  const { path = [], message = "" } = result.error.issues[0] ?? {};
  throw yaml.errorAt(path, `${path.join(".") || "The file"}${message.startsWith('"') ? ":" : ""} ${message}`);
}
