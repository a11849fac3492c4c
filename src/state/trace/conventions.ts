// Names and attributes of spans, following OpenTelemetry's conventions for generative AI. Our own start with `goal.`.
import { truncateMiddle } from "../../base/text.ts";
import type { LoggedEvent } from "./event.ts";
import type { Span } from "./spans.ts";

export type SpanAttributes = Record<string, string | number | boolean | null | undefined>;

export interface SpanDescription {
  name: string;
  isClient?: boolean;
  attributes: SpanAttributes;
  /**
   * Attributes that can quote the project, the model or a command. They are exported only if the user enables content.
   */
  content?: SpanAttributes;
  error?: { type: string; message: string };
}

const MAX_TEXT_LENGTH = 4000;

/** Shortens the strings inside a value instead of the JSON text, so that the result is still valid JSON. */
const toClippedJson = (value: unknown) =>
  JSON.stringify(value, (_, inner: unknown) =>
    typeof inner === "string" ? truncateMiddle(inner, MAX_TEXT_LENGTH) : inner,
  );

export function describeSpan(span: Span): SpanDescription {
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
        content: { "goal.attempt.rejection": result?.why && truncateMiddle(result.why, MAX_TEXT_LENGTH) },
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
      return describeEventAsSpan(first);
  }
}

function describeGoal({ first, last }: Span): SpanDescription {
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

function describeChat({ model: spec, role }: { model: string; role: string }, last?: LoggedEvent): SpanDescription {
  const [provider = "", ...id] = spec.split("/");
  const model = id.join("/");
  const reply = last?.type === "model.replied" ? last : undefined;
  const usage = reply?.usage;
  const messages = reply?.text && [{ role: "assistant", parts: [{ type: "text", content: reply.text }] }];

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
    content: { "gen_ai.output.messages": messages && toClippedJson(messages) },
    error: last?.type === "model.failed" ? { type: "provider_error", message: last.why } : undefined,
  };
}

function describeTool(call: Extract<LoggedEvent, { type: "tool.started" }>, { last, events }: Span): SpanDescription {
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
      "gen_ai.tool.call.arguments": toClippedJson(call.args),
      "gen_ai.tool.call.result": result?.failed ? undefined : result?.output,
    },
    error: result?.failed ? { type: "tool_error", message: result.output } : undefined,
  };
}

/** The event fields that hold what the user typed. They are not redacted when stored, so they are never exported. */
const USER_TEXT_FIELDS: Record<string, string> = { "goal.noted": "text", "approval.answered": "message" };

/** Describes an event that has no convention of its own. Its fields become content attributes. */
export function describeEventAsSpan({ seq, time, goalId, type, ...fields }: LoggedEvent): SpanDescription {
  const entries = Object.entries(fields).filter(([name]) => name !== USER_TEXT_FIELDS[type]);
  const content = entries.map(([name, value]) => [
    `goal.${name}`,
    typeof value === "object" ? toClippedJson(value) : value,
  ]);
  return { name: type, attributes: {}, content: Object.fromEntries(content) };
}
