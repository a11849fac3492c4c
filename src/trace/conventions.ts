// What each span is called and holds, in OpenTelemetry's conventions for generative AI. Our own names start with `goal.`.
import { clip } from "../sandbox/output.ts";
import type { LoggedEvent } from "./event.ts";
import type { Span } from "./spans.ts";

export type Attributes = Record<string, string | number | boolean | null | undefined>;

export interface Description {
  name: string;
  isClient?: boolean;
  attributes: Attributes;
  /** Whatever can quote the project, the model or a command. */
  content?: Attributes;
  error?: { type: string; message: string };
}

const LONGEST_TEXT = 4000;

/** Shortens the strings inside, so that the whole stays JSON. */
const json = (value: unknown) =>
  JSON.stringify(value, (_, inner: unknown) => (typeof inner === "string" ? clip(inner, LONGEST_TEXT) : inner));

export function describeSpan(span: Span): Description {
  const { first, last } = span;
  if (!span.parent) return describeGoal(span);

  switch (first.type) {
    case "model.started":
      return describeChat(first, last);
    case "tool.started":
      return describeTool(first, span);
    case "attempt.started": {
      const result = last?.type === "attempt.finished" ? last : undefined;
      return {
        name: `attempt ${first.executor}`,
        attributes: { "goal.attempt.number": first.attempt, "goal.attempt.accepted": result?.accepted },
        content: { "goal.attempt.rejection": result?.why && clip(result.why, LONGEST_TEXT) },
      };
    }
    case "check.started":
    case "check.finished": {
      const result = last?.type === "check.finished" ? last : undefined;
      return {
        name: `check ${first.name}`,
        attributes: {
          "goal.check.phase": first.phase,
          "goal.check.passed": result?.passed,
          "goal.check.problems": result?.problems,
          "goal.check.cached": result?.cached,
        },
      };
    }
    case "goal.ended":
    case "goal.waiting":
      return { name: `wait ${first.reason}`, attributes: {}, content: { "goal.message": first.message } };
    default:
      return describeEvent(first);
  }
}

function describeGoal({ first, last }: Span): Description {
  const end = last?.type === "goal.ended" ? last : undefined;
  return {
    name: "invoke_agent goald",
    attributes: {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.agent.name": "goald",
      "goal.id": first.goalId,
      "goal.status": end?.status,
      "goal.reason": end?.reason,
    },
    content: { "goal.message": end?.message },
    error: end?.status === "failed" ? { type: end.reason ?? "error", message: end.message } : undefined,
  };
}

function describeChat({ model: spec, role }: { model: string; role: string }, last?: LoggedEvent): Description {
  const [provider = "", ...id] = spec.split("/");
  const model = id.join("/");
  const reply = last?.type === "model.replied" ? last : undefined;
  const usage = reply?.usage;
  const said = reply?.text && [{ role: "assistant", parts: [{ type: "text", content: reply.text }] }];

  return {
    name: `chat ${model}`,
    isClient: true,
    attributes: {
      "gen_ai.operation.name": "chat",
      "gen_ai.provider.name": provider.replace(/^openai-(chat|responses)$/, "openai"),
      "gen_ai.request.model": model,
      "gen_ai.usage.input_tokens": usage?.inputTokens,
      "gen_ai.usage.output_tokens": usage?.outputTokens,
      "gen_ai.usage.cache_read.input_tokens": usage?.cacheReadTokens,
      "gen_ai.usage.cache_write.input_tokens": usage?.cacheWriteTokens,
      "goal.role": role,
      "goal.usage.cost_usd": usage?.costUsd,
      "goal.usage.estimated": usage?.estimated,
    },
    content: { "gen_ai.output.messages": said && json(said) },
    error: last?.type === "model.failed" ? { type: "provider_error", message: last.why } : undefined,
  };
}

function describeTool(call: Extract<LoggedEvent, { type: "tool.started" }>, { last, events }: Span): Description {
  const result = last?.type === "tool.finished" ? last : undefined;
  const decided = events.findLast((event) => event.type === "tool.decided");

  return {
    name: `execute_tool ${call.tool}`,
    attributes: {
      "gen_ai.operation.name": "execute_tool",
      "gen_ai.tool.name": call.tool,
      "gen_ai.tool.call.id": call.callId,
      "gen_ai.tool.type": "function",
      "goal.tool.risk": decided?.risk ?? call.risk,
      "goal.tool.decision": decided?.verdict,
    },
    content: {
      "gen_ai.tool.call.arguments": json(call.args),
      "gen_ai.tool.call.result": result?.failed ? undefined : result?.output,
    },
    error: result?.failed ? { type: "tool_error", message: result.output } : undefined,
  };
}

/** What the user adds to a goal is stored as typed, and so may hold a secret. */
const TYPED: Record<string, string> = { "goal.noted": "text", "approval.answered": "message" };

/** Any other event, with its fields as they are. */
export function describeEvent({ seq, time, goalId, type, ...fields }: LoggedEvent): Description {
  const entries = Object.entries(fields).filter(([name]) => name !== TYPED[type]);
  const content = entries.map(([name, value]) => [`goal.${name}`, typeof value === "object" ? json(value) : value]);
  return { name: type, attributes: {}, content: Object.fromEntries(content) };
}
