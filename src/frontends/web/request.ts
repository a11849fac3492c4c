import { isAbsolute } from "node:path";
import type { Context } from "hono";
import type { z } from "zod";
import { UserError } from "../../base/errors.ts";
import type { App } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { parseGoalOptions } from "../../operations/goals/options.ts";
import { toPublicJson } from "../next-steps.ts";

/** What the router gives each handler. The caller is created anew for every request. */
export type ApiEnv = { Variables: { app: App; caller: Caller } };

const MAX_PAGE_SIZE = 1000;

/** Parses and validates the JSON body. An empty body is treated as `{}`. */
export async function parseBody<Body>(c: Context, schema: z.ZodType<Body>): Promise<Body> {
  const text = await c.req.text();
  let value: unknown;
  try {
    value = JSON.parse(text.trim() || "{}");
  } catch {
    throw new UserError("The body is not JSON.");
  }

  const { data, error } = schema.safeParse(value);
  if (!error) return data;

  const problems = error.issues.map(({ path, message }) => `${path.join(".") || "The body"}: ${message}.`);
  throw new UserError(problems.join(" "));
}

export const idParam = (c: Context) => c.req.param("id") ?? "";

export function numberParam(c: Context, name: string): number | undefined {
  const given = c.req.query(name);
  if (given === undefined) return undefined;
  if (!/^\d{1,15}$/.test(given)) throw new UserError(`${name}: ${JSON.stringify(given)} is not a whole number.`);
  return Number(given);
}

export function limitParam(c: Context, defaultLimit = 50): number {
  const limit = numberParam(c, "limit") ?? defaultLimit;
  if (limit < 1 || limit > MAX_PAGE_SIZE) throw new UserError("limit: a page holds from 1 to 1,000.");
  return limit;
}

/**
 * Returns the page that the `offset` and `limit` parameters select. `first` reads the first `count` items of the list.
 */
export async function paginate<Item>(c: Context, first: (count: number) => Item[] | Promise<Item[]>): Promise<Item[]> {
  const offset = numberParam(c, "offset") ?? 0;
  const end = offset + limitParam(c);
  return (await first(end)).slice(offset, end);
}

/** The request's caller, with `project` as its working directory if one is given. */
export function callerInProject(c: Context<ApiEnv>, project: string | undefined): Caller {
  if (project === undefined) return c.var.caller;
  const folder = project.replace(/^~(?=\/|$)/, () => c.var.caller.env.HOME ?? "~");
  if (!isAbsolute(folder) || folder.includes("\0"))
    throw new UserError(
      `project: ${JSON.stringify(project)} is not a folder's full path, such as /home/me/app or ~/app.`,
    );
  return { ...c.var.caller, folder };
}

export const parseOptions = (given: Record<string, unknown>) =>
  parseGoalOptions(given, { errorAt: (name, problem) => new UserError(`${name}: ${problem}`) });

/** Responds with the JSON that the command prints, in which each message is followed by its next steps. */
export const sendPublicJson = (c: Context, value: unknown) =>
  c.body(toPublicJson(value), undefined, { "Content-Type": "application/json" });
