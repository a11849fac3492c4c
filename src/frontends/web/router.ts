import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import {
  errorMessage,
  NotFoundError,
  nextStepsOf,
  RefusalError,
  UserError,
  WrongStateError,
} from "../../base/errors.ts";
import { nextStep, type Warn } from "../../base/next-step.ts";
import { packageFile } from "../../base/package-files.ts";
import type { Paths } from "../../base/paths.ts";
import type { App } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { explainStoreFault } from "../../state/store/faults.ts";
import { storeFile } from "../../state/store/store.ts";
import { formatMessage } from "../next-steps.ts";
import type { Access } from "./access.ts";
import { formatForDashboard } from "./next-steps.ts";
import type { ApiEnv } from "./request.ts";
import { approvalRoutes } from "./routes/approvals.ts";
import { evalRoutes } from "./routes/evals.ts";
import { goalRoutes } from "./routes/goals.ts";
import { learningRoutes } from "./routes/learnings.ts";
import { overviewRoutes } from "./routes/overviews.ts";
import { ruleRoutes } from "./routes/rules.ts";
import { scheduleRoutes } from "./routes/schedules.ts";

const MAX_BODY_BYTES = 1024 * 1024;
const MAX_WARNINGS = 4;
const MAX_WARNING_LENGTH = 300;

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
    // With Trusted Types, the browser refuses to turn any string into markup.
    requireTrustedTypesFor: ["'script'"],
  },
  // With "no-referrer", some browsers also hide the Origin header of the page's own requests.
  referrerPolicy: "same-origin",
  strictTransportSecurity: false,
  xFrameOptions: "DENY",
});

const FILES = { "page.js": "text/javascript", "page.css": "text/css", "icon.svg": "image/svg+xml" };

export function createRouter(app: App, caller: Caller, access: Access): Hono<ApiEnv> {
  const router = new Hono<ApiEnv>();
  router.use(HEADERS, disableCaching, access.checkHost);
  router.onError((error, c) => {
    const status = toHttpStatus(error);
    const explained = explainStoreFault(error, app.paths.state);
    const message = errorMessage(explained);
    if (status === 500 && !c.req.raw.signal.aborted) caller.warn(`${c.req.method} ${c.req.path}: ${message}`);
    const nextSteps = nextStepsOf(explained);
    return c.json(
      { error: formatMessage(message, nextSteps), ...(nextSteps.length && { explanation: message, nextSteps }) },
      status,
    );
  });

  router.use(
    "/api/*",
    access.checkCaller,
    bodyLimit({ maxSize: MAX_BODY_BYTES, onError: refuseLargeBody }),
    withCaller(app, caller),
  );
  router.use("/api/*", requireSameStore(app.paths));
  router.route("/api", overviewRoutes);
  router.route("/api/goals", goalRoutes);
  router.route("/api/approvals", approvalRoutes);
  router.route("/api/learnings", learningRoutes);
  router.route("/api/schedules", scheduleRoutes);
  router.route("/api/rules", ruleRoutes);
  router.route("/api/evals", evalRoutes);
  router.all("/api/*", refuseUnknownRoute);

  // The page holds no data, so it is served without a token and can explain how to get one. Every other path also gets
  // the page, which picks its view from the path.
  for (const [name, type] of Object.entries(FILES)) router.get(`/${name}`, (c) => sendFile(c, name, type));
  router.get("*", async (c) => {
    const token = access.redeemLink(c.req.query("token")) ?? "";
    return c.html((await readPageFile("index.html")).replace("{token}", token));
  });
  return router.all("*", refuseUnknownRoute);
}

const disableCaching: MiddlewareHandler = (c, next) => {
  c.header("Cache-Control", "no-store");
  return next();
};

/** Refuses requests once `goal restore` has replaced the database. A goal queued in the old file would never run. */
function requireSameStore(paths: Paths): MiddlewareHandler {
  const identity = () => statSync(storeFile(paths.state), { throwIfNoEntry: false })?.ino;
  const opened = identity();

  return (_, next) => {
    if (identity() === opened) return next();
    throw new WrongStateError("The database has been replaced since the dashboard started.", [
      nextStep("To start it again", "startDashboard"),
    ]);
  };
}

/** Gives each request its own caller. Warnings go in a header, so that the body matches the command's --json output. */
function withCaller(app: App, server: Caller): MiddlewareHandler<ApiEnv> {
  return async (c, next) => {
    const warnings = new Set<string>();
    let isAnswered = false;
    const warn: Warn = (message, nextSteps) => {
      if (isAnswered) server.warn(message, nextSteps);
      else warnings.add(formatForDashboard(message.slice(0, MAX_WARNING_LENGTH), nextSteps));
    };
    c.set("app", app);
    c.set("caller", { ...server, isServer: true, confirm: undefined, signal: c.req.raw.signal, warn });

    await next();
    isAnswered = true;

    const shown = [...warnings].slice(0, MAX_WARNINGS);
    if (shown.length) c.res.headers.set("Goal-Warnings", encodeURIComponent(JSON.stringify(shown)));
  };
}

function toHttpStatus(error: Error) {
  if (error instanceof HTTPException) return error.status;
  if (error instanceof NotFoundError) return 404;
  if (error instanceof WrongStateError || error instanceof RefusalError) return 409;
  return error instanceof UserError ? 400 : 500;
}

function refuseLargeBody(c: Context): never {
  // The rest of the body is left unread, so the connection cannot be reused.
  c.header("Connection", "close");
  throw new HTTPException(413, { message: "The body is larger than the limit of 1 MiB." });
}

function refuseUnknownRoute(c: Context): never {
  throw new NotFoundError(`There is no ${c.req.method} ${c.req.path}. The routes are in docs/reference/api.md.`);
}

const readPageFile = (name: string) => readFile(packageFile("dist/page", name), "utf8");

async function sendFile(c: Context, name: string, type: string): Promise<Response> {
  return c.body(await readPageFile(name), 200, { "Content-Type": `${type}; charset=utf-8` });
}
