// Converts a transcript to the Agent Trajectory Interchange Format, which Harbor and its viewers read.
import { packageVersion } from "../../base/package-files.ts";
import type { RecordedConversation, Turn } from "./transcript.ts";

const SCHEMA_VERSION = "ATIF-v1.7";

/**
 * The attempts' agents make up the trajectory's own steps, one after another. Every other role is embedded as a
 * subagent's trajectory. The totals cover them all.
 */
export function toAtif(session: { id: string; text: string }, conversations: RecordedConversation[]) {
  const toId = (index: number) => `${session.id}-${index + 1}`;
  const steps = conversations.flatMap((conversation, index): object[] => {
    if (conversation.isMain) return toSteps(conversation);
    const results = [{ subagent_trajectory_ref: [{ trajectory_id: toId(index) }] }];
    return [{ source: "system", message: `goald asked the ${conversation.role}.`, observation: { results } }];
  });
  const subagents = conversations.flatMap((conversation, index) =>
    conversation.isMain
      ? []
      : {
          ...toTrajectory(`goald ${conversation.role}`, conversation, toSteps(conversation), conversation.turns),
          trajectory_id: toId(index),
        },
  );

  const all = conversations.flatMap(({ turns }) => turns);
  const main = conversations.find(({ isMain }) => isMain);
  return {
    ...toTrajectory("goald", main, [{ source: "user", message: session.text }, ...steps], all),
    session_id: session.id,
    ...(subagents.length > 0 && { subagent_trajectories: subagents }),
  };
}

function toTrajectory(name: string, conversation: RecordedConversation | undefined, steps: object[], turns: Turn[]) {
  const usages = turns.flatMap(({ usage }) => usage ?? []);
  const sum = (key: keyof (typeof usages)[number]) => usages.reduce((total, usage) => total + (usage[key] ?? 0), 0);
  return {
    schema_version: SCHEMA_VERSION,
    agent: {
      name,
      version: packageVersion(),
      model_name: conversation?.turns[0]?.model,
      tool_definitions: conversation?.tools.map((tool) => ({ type: "function", function: tool })),
    },
    steps: steps.map((step, index) => ({ step_id: index + 1, ...step })),
    final_metrics: {
      total_prompt_tokens: sum("inputTokens"),
      total_completion_tokens: sum("outputTokens"),
      total_cached_tokens: sum("cacheReadTokens"),
      total_cost_usd: usages.some(({ costUsd }) => costUsd === null) ? undefined : sum("costUsd"),
      total_steps: steps.length,
    },
  };
}

function toSteps({ role, attempt, system, turns }: RecordedConversation): object[] {
  const steps = turns.flatMap(({ time, model, input, text, calls, usage }, index) => {
    // The format keeps a tool's result with the call, and the model sees it in the next turn.
    const results = (turns[index + 1]?.input ?? []).flatMap((message) =>
      message.role === "tool" && calls.some(({ id }) => id === message.callId)
        ? { source_call_id: message.callId, content: message.text }
        : [],
    );
    const reply = {
      source: "agent",
      timestamp: time,
      model_name: model,
      message: text,
      ...(calls.length > 0 && {
        tool_calls: calls.map(({ id, name, args }) => ({ tool_call_id: id, function_name: name, arguments: args })),
      }),
      ...(results.length > 0 && { observation: { results } }),
      llm_call_count: usage ? 1 : 0,
      metrics: usage
        ? {
            prompt_tokens: usage.inputTokens,
            completion_tokens: usage.outputTokens,
            cached_tokens: usage.cacheReadTokens,
            cost_usd: usage.costUsd ?? undefined,
          }
        : undefined,
    };
    return [
      ...input
        .filter((message) => message.role === "user")
        .map((message) => ({ source: "user", message: message.text })),
      reply,
    ];
  });
  return [{ source: "system", message: system, extra: { role, attempt } }, ...steps];
}
