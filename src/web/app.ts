import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import type { Warn } from "../base/next-step.ts";
import { packageFile } from "../config/package-files.ts";
import { messageOf, NotFound, nextStepsOf, Refusal, UserError, WrongState } from "../config/user-error.ts";
import { formatMessage } from "../frontends/next-steps.ts";
import type { Caller } from "../operations/caller.ts";
import { describeStoreFault } from "../store/faults.ts";
import { storeFile } from "../store/store.ts";
import type { Access } from "./access.ts";
import type { Api } from "./request.ts";
import { approvals } from "./routes/approvals.ts";
import { goals } from "./routes/goals.ts";
import { learnings } from "./routes/learnings.ts";
import { overviews } from "./routes/overviews.ts";
import { schedules } from "./routes/schedules.ts";

const LARGEST_BODY = 1024 * 1024;
const MOST_WARNINGS = 4;
const LONGEST_WARNING = 300;

const SELF = ["'self'"];
const NONE = ["'none'"];
const HEADERS = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    // The browser then refuses to make markup of any text.
    requireTrustedTypesFor: ["'script'"],
  },
  // With no referrer at all, some browsers hide the origin of the page's own requests.
  referrerPolicy: "same-origin",
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

const FILES = { "page.js": "text/javascript", "page.css": "text/css", "icon.svg": "image/svg+xml" };

export function createApp(caller: Caller, access: Access): Hono<Api> {
  const app = new Hono<Api>();
  app.use(HEADERS, uncached, access.checkHost);
  app.onError((error, c) => {
    const status = statusOf(error);
    const message = describeStoreFault(error, caller.paths.state) ?? messageOf(error);
    if (status === 500 && !c.req.raw.signal.aborted) caller.warn(`${c.req.method} ${c.req.path}: ${message}`);
    const nextSteps = nextStepsOf(error);
    return c.json(
      { error: formatMessage(message, nextSteps), ...(nextSteps.length && { explanation: message, nextSteps }) },
      status,
    );
  });

  app.use("/api/*", access.checkCaller, bodyLimit({ maxSize: LARGEST_BODY, onError: tooLarge }), withCaller(caller));
  app.use("/api/*", onSameStore(caller));
  app.route("/api", overviews);
  app.route("/api/goals", goals);
  app.route("/api/approvals", approvals);
  app.route("/api/learnings", learnings);
  app.route("/api/schedules", schedules);
  app.all("/api/*", noRoute);

  // The page holds no data, so it needs no token, and can say what to do without one. It finds its view by the path.
  for (const [name, type] of Object.entries(FILES)) app.get(`/${name}`, (c) => sendFile(c, name, type));
  app.get("*", async (c) => {
    const token = access.tokenFor(c.req.query("token")) ?? "";
    return c.html((await readPageFile("index.html")).replace("{token}", token));
  });
  return app.all("*", noRoute);
}

const uncached: MiddlewareHandler = (c, next) => {
  c.header("Cache-Control", "no-store");
  return next();
};

/** `goal restore` moves the open database aside, and a goal that was queued there would never run. */
function onSameStore({ paths }: Caller): MiddlewareHandler {
  const identity = () => statSync(storeFile(paths.state), { throwIfNoEntry: false })?.ino;
  const opened = identity();

  return (_, next) => {
    if (identity() === opened) return next();
    throw new WrongState("The database has been replaced since the dashboard started. Start it again with `goal ui`.");
  };
}

/** Warnings go in a header, so that a body is just what the command prints. */
function withCaller(server: Caller): MiddlewareHandler<Api> {
  return async (c, next) => {
    const warnings = new Set<string>();
    let isAnswered = false;
    const warn: Warn = (message, nextSteps) => {
      if (isAnswered) server.warn(message, nextSteps);
      else warnings.add(formatMessage(message.slice(0, LONGEST_WARNING), nextSteps));
    };
    c.set("caller", { ...server, isServer: true, confirm: undefined, signal: c.req.raw.signal, warn });

    await next();
    isAnswered = true;

    const told = [...warnings].slice(0, MOST_WARNINGS);
    if (told.length) c.res.headers.set("Goal-Warnings", encodeURIComponent(JSON.stringify(told)));
  };
}

function statusOf(error: Error) {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof NotFound) return 404;
  if (error instanceof WrongState || error instanceof Refusal) return 409;
  return error instanceof UserError ? 400 : 500;
}

function tooLarge(c: Context): never {
  // The rest of the body is not read, so the line can carry nothing more.
  c.header("Connection", "close");
  throw new HTTPException(413, { message: "The body is larger than the limit of 1 MiB." });
}

function noRoute(c: Context): never {
  throw new NotFound(`There is no ${c.req.method} ${c.req.path}. The routes are in docs/dashboard.md.`);
}

const readPageFile = (name: string) => readFile(packageFile("dist/page", name), "utf8");

async function sendFile(c: Context, name: string, type: string): Promise<Response> {
  return c.body(await readPageFile(name), 200, { "Content-Type": `${type}; charset=utf-8` });
}
