import type { Permissions } from "../../base/config/settings.ts";
import { errorMessage } from "../../base/errors.ts";
import { didYouMean } from "../../base/suggest.ts";
import { truncateMiddle } from "../../base/text.ts";
import { withTimeout } from "../../base/timeout.ts";
import { formatDuration } from "../../base/units.ts";
import { ModelError, type ToolCall, type ToolResult } from "../../models/model.ts";
import type { Approval, ProposedCall } from "../../state/approvals/approvals.ts";
import { Halt } from "../../state/queue/ending.ts";
import { LeaseLost } from "../../state/queue/lease.ts";
import type { Event } from "../../state/trace/event.ts";
import type { Redact } from "../../state/trace/redact.ts";
import { withoutWorkspacePath } from "../../workspace/command.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { authorise, suggestAllowRules, type ToolAction } from "../policy/authorise.ts";
import type { RunHooks } from "../policy/hooks.ts";
import { type Tool, type ToolContext, ToolError } from "./tool.ts";

/** Decides which tool calls may run. The daemon keeps this state even when the attempt runs on another machine. */
export interface ToolGate {
  permissions: Permissions;
  hooks: RunHooks;
  /** Returns the user's answer to a proposed call. If there is none yet, it throws a `Halt` that blocks the goal. */
  approval(proposal: ProposedCall, reason?: "plan_review"): Approval | Promise<Approval>;
  /** Counts a call against the goal's limit on tool calls, and throws a `Halt` when the limit is reached. */
  countCall(): void | Promise<void>;
  /** Marks approvals as used, so that each permits only one call. `alongside` runs in the same transaction. */
  useApprovals(approvalIds: number[], alongside?: () => void): void | Promise<void>;
}

export interface ToolCallContext {
  tools: Tool[];
  workspace: Workspace;
  gate: ToolGate;
  redact: Redact;
  record(event: Event): void;
  signal: AbortSignal;
}

export interface ToolCallListener {
  /** Called just before a call that must not be repeated after a crash. */
  onStart?(): void;
  /** Called after the tool has run without an error, with the arguments after any changes by hooks. */
  onSuccess?(args: Args): void;
}

type Args = ToolCall["args"];
type ToolOutput = Omit<ToolResult, "callId">;

const DEFAULT_TIMEOUT_MS = 60_000;
const MAX_RESULT_LENGTH = 40_000;
const MAX_LOGGED_LENGTH = 4000;

/**
 * Every tool call goes through here: validate, authorise, run the before-hooks, execute, mask secrets, run the
 * after-hooks, log. A problem with the call becomes a failed result for the model to read. This function throws only
 * when the goal has to stop.
 */
export async function callTool(
  call: ToolCall,
  context: ToolCallContext,
  listener: ToolCallListener = {},
): Promise<ToolResult> {
  const { gate, redact, record } = context;
  const tool = context.tools.find(({ name }) => name === call.name);
  const identity = { callId: call.id, tool: call.name };
  await gate.countCall();
  record({ type: "tool.started", ...identity, args: call.args, risk: tool?.risk ?? null });

  const started = performance.now();
  const { text, failed } = await authoriseAndRun(call, tool, context, listener).catch((error: unknown) => {
    if (!(error instanceof ToolError)) throw error;
    return { text: error.message, failed: true };
  });

  const shown = truncateMiddle(redact(text), MAX_RESULT_LENGTH);
  const durationMs = Math.round(performance.now() - started);
  record({ type: "tool.finished", ...identity, failed, output: truncateMiddle(shown, MAX_LOGGED_LENGTH), durationMs });
  return { callId: call.id, text: shown, failed };
}

async function authoriseAndRun(
  call: ToolCall,
  tool: Tool | undefined,
  context: ToolCallContext,
  listener: ToolCallListener,
): Promise<ToolOutput> {
  const { gate, workspace, redact, signal } = context;
  if (call.problem) throw new ToolError(call.problem);
  if (!tool) {
    const names = context.tools.map(({ name }) => name);
    throw new ToolError(`There is no tool "${call.name}". ${didYouMean(call.name, names)}`);
  }

  const approvalIds: number[] = [];
  const { args, risk } = await authoriseWithHooks(call, tool, approvalIds, context).catch(async (error: unknown) => {
    // A refused call uses up its approvals. A call that is waiting for another approval keeps them for when it resumes.
    if (error instanceof ToolError && approvalIds.length) await gate.useApprovals(approvalIds);
    throw error;
  });
  if (approvalIds.length || risk === "external_communication" || tool.reachesOutside?.(workspace))
    await gate.useApprovals(approvalIds, listener.onStart);

  const { text, failed } = await execute(tool, args, {
    workspace,
    permissions: gate.permissions,
    signal,
    callId: call.id,
  });
  if (!failed) listener.onSuccess?.(args);

  const after = await gate.hooks(
    { event: "afterTool", tool: tool.name, risk, args, output: redact(text), failed },
    signal,
  );
  return "veto" in after
    ? { text: `The call ran, but its result is withheld: ${after.veto}`, failed: true }
    : { text: after.output, failed };
}

async function authoriseWithHooks(
  call: ToolCall,
  tool: Tool,
  approvalIds: number[],
  context: ToolCallContext,
): Promise<{ args: Args; risk: ToolAction["risk"] }> {
  const risk = await authoriseCall(call, tool, approvalIds, context);
  const before = await context.gate.hooks(
    { event: "beforeTool", tool: tool.name, risk, args: call.args },
    context.signal,
  );
  if ("veto" in before) throw new ToolError(`${tool.name} did not run: ${before.veto}`);

  const { args } = before;
  const isRewritten = JSON.stringify(args) !== JSON.stringify(call.args);
  return { args, risk: isRewritten ? await authoriseCall({ ...call, args }, tool, approvalIds, context) : risk };
}

/** Validates and authorises one set of arguments. Adds the id of any approval that it needed to `approvalIds`. */
async function authoriseCall(
  { id, args }: ToolCall,
  tool: Tool,
  approvalIds: number[],
  { gate, workspace, record }: ToolCallContext,
) {
  const valid = parseToolArgs(tool, args);
  const action: ToolAction = {
    tool: tool.name,
    risk: tool.risk,
    targets: [],
    ...(await tool.examine?.(valid, workspace)),
  };
  const { verdict, why } = authorise(action, gate.permissions);
  record({ type: "tool.decided", callId: id, tool: tool.name, risk: action.risk, verdict, why });
  if (verdict === "deny") throw new ToolError(`${tool.name} is not allowed: ${why}.`);
  if (verdict === "allow") return action.risk;

  const rules = suggestAllowRules(action, gate.permissions);
  const answer = await gate.approval({ tool: tool.name, risk: action.risk, args, why, rules });
  approvalIds.push(answer.id);
  if (answer.status !== "approved")
    throw new ToolError(`The user denied this call${answer.message ? `: ${answer.message}` : "."}`);
  return action.risk;
}

async function execute(tool: Tool, args: Args, context: ToolContext): Promise<ToolOutput> {
  try {
    return { text: await runTool(tool, args, context), failed: false };
  } catch (error) {
    context.signal.throwIfAborted();
    // These errors come from `ask_user` or a sub-agent. They must stop the goal instead of going to the model.
    if (error instanceof Halt || error instanceof ModelError || error instanceof LeaseLost) throw error;
    return { text: withoutWorkspacePath(context.workspace, errorMessage(error)), failed: true };
  }
}

/** Runs a call that is already authorised, within the tool's time limit. */
export function runTool(tool: Tool, args: Args, context: ToolContext): Promise<string> {
  const timeoutMs = tool.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const timeoutError = new ToolError(`${tool.name} was stopped after ${formatDuration(timeoutMs)}.`);
  const run = async (signal: AbortSignal) => tool.run(parseToolArgs(tool, args), { ...context, signal });
  return withTimeout(context.signal, timeoutMs, timeoutError, run);
}

export function parseToolArgs<Valid>(tool: Tool<Valid>, args: Args): Valid {
  // Models write null for an optional argument that they mean to leave out.
  const given = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  const parsed = tool.schema.safeParse(given);
  if (parsed.success) return parsed.data;

  const problems = parsed.error.issues.map(({ path, message }) => {
    if (!path.length) return message;
    return String(path[0]) in given ? `${path.join(".")}: ${message}` : `${path.join(".")} is missing`;
  });
  throw new ToolError(`${tool.name} did not run. ${problems.join("; ")}.`);
}
