import { pick, toolchainVariables } from "../config/environment.ts";
import type { Paths } from "../config/paths.ts";
import { lookUpVariables } from "../config/stored-keys.ts";
import { formatDuration } from "../config/units.ts";
import { messageOf, UserError } from "../config/user-error.ts";
import { clip } from "../sandbox/output.ts";
import { withTimeout } from "../sandbox/timeout.ts";
import type { Notice } from "./notice.ts";
import type { Target } from "./targets.ts";
import { webhookBody } from "./webhook-body.ts";

export interface Failure {
  /** Holds no address and nothing that the target said, so it can be stored. */
  why: string;
  /** What a command printed. */
  said?: string;
  /** Another try would get the same answer. */
  isFinal?: boolean;
  retryAfterMs?: number;
}

interface Sender {
  paths: Paths;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

const DEFAULT_TIMEOUT_MS = 10_000;
/** How a command finds the user's screen, and `goal` its state. */
const SESSION =
  /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_SESSION_BUS_ADDRESS|XDG_(RUNTIME_DIR|STATE_HOME)|GOAL_HOME)$/;

/** Tries once, and says why it failed, if it did. Throws only when aborted. */
export async function deliver(target: Target, notice: Notice, sender: Sender): Promise<Failure | undefined> {
  const { command, timeout = DEFAULT_TIMEOUT_MS } = target;
  const late = new UserError(`it did not answer in ${formatDuration(timeout)}`);
  try {
    return await withTimeout<Failure | undefined>(sender.signal, timeout, late, (signal) =>
      command ? run(command, target, notice, { ...sender, signal }) : post(target, notice, { ...sender, signal }),
    );
  } catch (error) {
    sender.signal.throwIfAborted();
    // What fetch throws may quote the address.
    const code = (error as { cause?: { code?: string } }).cause?.code;
    return {
      why: error instanceof UserError ? messageOf(error) : `it could not be reached${code ? ` (${code})` : ""}`,
    };
  }
}

async function post({ webhook, webhookVariable = "" }: Target, notice: Notice, sender: Sender) {
  const url = webhook ?? (await lookUp([webhookVariable], sender))[webhookVariable]?.trim() ?? "";
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw new UserError(`${webhookVariable} holds no http or https address`);

  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(webhookBody(new URL(url), notice)),
    // A redirect would take the notice to an address that the user never named.
    redirect: "manual",
    signal: sender.signal,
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

async function run(command: string, target: Target, notice: Notice, sender: Sender) {
  const { runProcess } = await import("../sandbox/process.ts");
  const env = {
    ...toolchainVariables(sender.env),
    ...pick(sender.env, (name) => SESSION.test(name)),
    ...(await lookUp(target.env ?? [], sender)),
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
    signal: sender.signal,
    timeoutMs: target.timeout ?? DEFAULT_TIMEOUT_MS,
  });
  if (exitCode === 0) return undefined;
  return { why: exitCode ? `it exited with ${exitCode}` : "it was killed", said: clip(output.trim(), 1000) };
}

async function lookUp(names: string[], { paths, env }: Sender) {
  const values = await lookUpVariables(paths, names, env);

  const missing = names.find((name) => !values[name]);
  if (missing) throw new UserError(`${missing} is set neither in the environment nor in the env file`);
  return values;
}
