import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { RISKS } from "../config/permission-rule.ts";
import { errorMessage } from "../errors.ts";
import { importModule } from "../import-module.ts";
import { didYouMean } from "../suggest.ts";
import { withTimeout } from "../timeout.ts";
import type { Extensions } from "./public.ts";

export type LoadedExtensions = Required<Extensions>;

/** A failure in one of the user's modules. The message says which. */
export class ExtensionError extends Error {}

const LOAD_TIMEOUT_MS = 30_000;

const method = z.custom((value) => typeof value === "function", "must be a function");
const name = z.string().regex(/^[\w-]{1,64}$/, "must be up to 64 letters, digits, dashes and underscores");
const schema = z.strictObject({
  tools: z
    .array(
      z.object({
        name,
        description: z.string(),
        input: z.object({ safeParse: method }, "must be a zod object"),
        risk: z.enum(RISKS),
        run: method,
      }),
    )
    .optional(),
  models: z.array(z.object({ name, complete: method })).optional(),
  validators: z.array(z.object({ name, judge: method })).optional(),
  executors: z.array(z.object({ name, run: method })).optional(),
});

/** Combines the extensions that were passed to `serve` with those from the modules that the settings name. */
export async function loadExtensions(
  files: string[],
  given: Extensions,
  signal: AbortSignal,
): Promise<LoadedExtensions> {
  const all = [validateExtensions(given, "The extensions")];
  for (const file of files)
    all.push(validateExtensions(await importWithTimeout(file, signal), `The default export of ${file}`));

  return {
    tools: all.flatMap(({ tools = [] }) => tools),
    models: all.flatMap(({ models = [] }) => models),
    validators: all.flatMap(({ validators = [] }) => validators),
    executors: all.flatMap(({ executors = [] }) => executors),
  };
}

async function importWithTimeout(file: string, signal: AbortSignal): Promise<unknown> {
  // Node caches modules by URL. Adding the modification time makes an edit take effect without a restart.
  const load = async () =>
    (await importModule<{ default: unknown }>(`${pathToFileURL(file)}?${statSync(file).mtimeMs}`)).default;
  try {
    return await withTimeout(signal, LOAD_TIMEOUT_MS, new Error("it took over 30 seconds"), load);
  } catch (error) {
    signal.throwIfAborted();
    throw new ExtensionError(
      `The module ${file} could not be loaded: ${errorMessage(error)}. Fix it, or remove it from \`modules\`.`,
    );
  }
}

function validateExtensions(value: unknown, source: string): Extensions {
  const [issue] = schema.safeParse(value).error?.issues ?? [];
  if (issue)
    throw new ExtensionError(
      `${source} must be { tools, models, validators, executors }. ${issue.path.join(".")}: ${issue.message}.`,
    );
  return value as Extensions;
}

export function findExtension<Item extends { name: string }>(items: Item[], kind: string, wanted: string): Item {
  const item = items.find((each) => each.name === wanted);
  const names = items.map((each) => each.name);
  if (!item)
    throw new ExtensionError(
      `No module defines the ${kind} "${wanted}". ${names.length ? didYouMean(wanted, names) : "List one under `modules` in the settings."}`,
    );
  return item;
}
