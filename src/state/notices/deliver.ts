import { pickVariables, toolchainVariables } from "../../base/config/environment.ts";
import { lookUpVariables } from "../../base/config/stored-keys.ts";
import { errorMessage, UserError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import { truncateMiddle } from "../../base/text.ts";
import { withTimeout } from "../../base/timeout.ts";
import { formatDuration } from "../../base/units.ts";
import type { Notice } from "./notice.ts";
import type { NoticeTarget } from "./targets.ts";
import { createWebhookBody } from "./webhook-body.ts";

export interface DeliveryFailure {
  /** This is stored, so it must not contain the target's address or response, which may be secret. */
  why: string;
  /** The output of a command that failed. */
  said?: string;
  /** Whether a retry would be pointless. */
  isFinal?: boolean;
  retryAfterMs?: number;
}

interface DeliveryContext {
  paths: Paths;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

const DEFAULT_TIMEOUT_MS = 10_000;
/** The variables that a command needs to reach the user's desktop, and goald's state folder. */
const SESSION_VARIABLES =
  /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|XDG_(RUNTIME_DIR|STATE_HOME)|GOAL_HOME)$/;

/** Makes one attempt to deliver a notice. Returns the failure, if any, and throws only when aborted. */
export async function deliverNotice(
  target: NoticeTarget,
  notice: Notice,
  context: DeliveryContext,
): Promise<DeliveryFailure | undefined> {
  const { command, timeout = DEFAULT_TIMEOUT_MS } = target;
  const timeoutError = new UserError(`it did not answer in ${formatDuration(timeout)}`);
  try {
    return await withTimeout<DeliveryFailure | undefined>(context.signal, timeout, timeoutError, (signal) =>
      command
        ? runNotifyCommand(command, target, notice, { ...context, signal })
        : postWebhook(target, notice, { ...context, signal }),
    );
  } catch (error) {
    context.signal.throwIfAborted();
    // Only the error's code is used, because the message from fetch may contain the secret address.
    const code = (error as { cause?: { code?: string } }).cause?.code;
    return {
      why: error instanceof UserError ? errorMessage(error) : `it could not be reached${code ? ` (${code})` : ""}`,
    };
  }
}

async function postWebhook({ webhook, webhookVariable = "" }: NoticeTarget, notice: Notice, context: DeliveryContext) {
  const url = webhook ?? (await requireVariables([webhookVariable], context))[webhookVariable]?.trim() ?? "";
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new UserError(`${webhookVariable} holds no http or https address`);

  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(createWebhookBody(new URL(url), notice)),
    // A redirect would take the notice to an address that the user never named.
    redirect: "manual",
    signal: context.signal,
  });
  await response.body?.cancel();
  if (response.ok) return undefined;

  const { status, headers } = response;
  const isFinal = status < 500 && status !== 408 && status !== 429;
  return {
    why: `it answered HTTP ${status}`,
    isFinal,
    retryAfterMs: Math.ceil(Number(headers.get("retry-after")) * 1000) || 0,
  };
}

async function runNotifyCommand(command: string, target: NoticeTarget, notice: Notice, context: DeliveryContext) {
  const { runProcess } = await import("../../workspace/sandbox/process.ts");
  const env = {
    ...toolchainVariables(context.env),
    ...pickVariables(context.env, (name) => SESSION_VARIABLES.test(name)),
    ...(await requireVariables(target.env ?? [], context)),
    GOAL_NOTICE_KIND: notice.kind,
    GOAL_NOTICE_TITLE: notice.title,
    GOAL_NOTICE_MESSAGE: notice.message,
    GOAL_NOTICE_GOAL_ID: String(notice.goalId ?? ""),
    GOAL_NOTICE_PROJECT: notice.project ?? "",
  };
  const { exitCode, output } = await runProcess(["/bin/sh", "-c", command], {
    cwd: "/",
    env,
    input: `${JSON.stringify(notice)}\n`,
    signal: context.signal,
    timeoutMs: target.timeout ?? DEFAULT_TIMEOUT_MS,
  });
  if (exitCode === 0) return undefined;
  return { why: exitCode ? `it exited with ${exitCode}` : "it was killed", said: truncateMiddle(output.trim(), 1000) };
}

async function requireVariables(names: string[], { paths, env }: DeliveryContext) {
  const values = await lookUpVariables(paths, names, env);

  const missing = names.find((name) => !values[name]);
  if (missing) throw new UserError(`${missing} is set neither in the environment nor in the env file`);
  return values;
}
