import { suggest } from "../config/suggest.ts";
import { formatDuration } from "../config/units.ts";
import { authorise } from "../policy/authorise.ts";
import type { ToolCall, ToolResult } from "../providers/model.ts";
import { clip } from "../sandbox/output.ts";
import { withTimeout } from "../sandbox/timeout.ts";
import type { Event } from "../trace/event.ts";
import type { Redact } from "../trace/redact.ts";
import { withoutWorkspacePath } from "../workspace/command.ts";
import { type Tool, type ToolContext, ToolError } from "./tool.ts";

export interface CallContext extends ToolContext {
  tools: Tool[];
  redact: Redact;
  record(event: Event): void;
}

const DEFAULT_TIMEOUT_MS = 60_000;
const LONGEST_RESULT = 40_000;
const LONGEST_RECORD = 4000;

/** The one path of every tool call: validate, authorise, execute, redact, record. Only an abort makes it throw. */
export async function callTool(call: ToolCall, context: CallContext): Promise<ToolResult> {
  const { workspace, redact, record, signal } = context;
  const tool = context.tools.find(({ name }) => name === call.name);
  const about = { callId: call.id, tool: call.name };
  record({ type: "tool.started", ...about, args: call.args, risk: tool?.risk ?? null });

  const started = performance.now();
  const outcome = await execute(call, tool, context).then(
    (text) => ({ text, isError: false }),
    (error: unknown) => ({ text: error instanceof Error ? error.message : String(error), isError: true }),
  );
  signal.throwIfAborted();

  const { isError } = outcome;
  const text = clip(redact(isError ? withoutWorkspacePath(workspace, outcome.text) : outcome.text), LONGEST_RESULT);
  const durationMs = Math.round(performance.now() - started);
  record({ type: "tool.finished", ...about, isError, output: clip(text, LONGEST_RECORD), durationMs });
  return { callId: call.id, text, isError };
}

async function execute(
  call: ToolCall,
  tool: Tool | undefined,
  { tools, workspace, signal }: CallContext,
): Promise<string> {
  if (call.problem) throw new ToolError(call.problem);
  if (!tool)
    throw new ToolError(
      `There is no tool "${call.name}". ${suggest(
        call.name,
        tools.map(({ name }) => name),
      )}`,
    );

  const args = validArgs(tool, call.args);
  const decision = authorise(tool);
  if (!decision.allowed) throw new ToolError(decision.why);

  const timeoutMs = tool.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const late = new ToolError(`${tool.name} was stopped after ${formatDuration(timeoutMs)}.`);
  return withTimeout(signal, timeoutMs, late, (limited) => tool.run(args, { workspace, signal: limited }));
}

export function validArgs<Args>(tool: Tool<Args>, args: ToolCall["args"]): Args {
  // Models write null for an optional argument that they mean to leave out.
  const given = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  const parsed = tool.schema.safeParse(given);
  if (parsed.success) return parsed.data;

  const problems = parsed.error.issues.map(({ path, message }) =>
    String(path[0]) in given ? `${path.join(".")}: ${message}` : `${path.join(".")} is missing`,
  );
  throw new ToolError(`${tool.name} did not run. ${problems.join("; ")}.`);
}
