import { isDeepStrictEqual } from "node:util";
import { renderPrompt } from "../base/package-files.ts";
import { ModelError, type ToolCall } from "../models/model.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { chooseCompaction } from "./compaction.ts";
import type { Conversation } from "./conversation.ts";
import type { AskModel } from "./metered-model.ts";
import { summariseMessages } from "./summarise.ts";
import { callTool, type ToolCallContext, type ToolCallListener } from "./tools/call.ts";
import { type Tool, toToolDefinition } from "./tools/tool.ts";

/** A model in one role, with its tools and its conversation so far. */
export interface Agent extends ToolCallContext {
  /** The name under which its model calls are logged and billed, such as "planner". */
  role: string;
  /** The system prompt. */
  system: string;
  conversation: Conversation;
  ask: AskModel;
  /** All notes that the user has added so far. New ones join the conversation before the next request. */
  notes(): string[] | Promise<string[]>;
  /** Returns text to add to a call's result, such as the instructions of the folder that it touched. */
  annotate?(call: ToolCall): string;
  /** The agent is stopped after this many replies. */
  maxReplies?: number;
}

export type AgentResult =
  | { how: "replied" | "refused"; text: string }
  | { how: "submitted"; args: ToolCall["args"] }
  | { how: "looped" | "cut_off" | "step_limit" };

const WARN_AT_REPEATS = 3;
const STOP_AT_REPEATS = 5;
const MAX_CUT_OFF_REPLIES = 3;
const MAX_PARALLEL_CALLS = 4;

/** Asks the model and runs its tool calls until it has finished. It resumes from the conversation's last step. */
export async function runAgent(agent: Agent): Promise<AgentResult> {
  const result = await runLoop(agent).catch(async (error: unknown) => {
    // Save the edits so that a blocked goal shows its progress. An abort may have interrupted one, so not then.
    if (!agent.signal.aborted) await storeEdits(agent.conversation, agent.workspace);
    throw error;
  });
  await storeEdits(agent.conversation, agent.workspace);
  return result;
}

async function runLoop(agent: Agent): Promise<AgentResult> {
  const { role, system, conversation, signal } = agent;
  const tools = agent.tools.map(toToolDefinition);
  const addPrompt = (name: string) => conversation.add({ message: { role: "user", text: renderPrompt(name) } });

  for (let wasWarned = false; ; ) {
    for (let [call] = conversation.pending; call; [call] = conversation.pending) {
      const parallel = takeParallelCalls(agent);
      await (parallel.length ? performInParallel(parallel, agent) : performCall(call, agent));
    }

    for (const note of (await agent.notes()).slice(conversation.noteCount)) {
      conversation.add({ message: { role: "user", text: agent.redact(renderPrompt("note", { note })) }, isNote: true });
    }

    const result = findResult(conversation, agent.tools);
    if (result) return result;
    if (agent.maxReplies && conversation.replyCount >= agent.maxReplies) return { how: "step_limit" };

    const last = conversation.messages.at(-1);
    if (last?.role === "assistant") addPrompt("cut-off");
    const { repeatCount } = conversation;
    if (last?.role === "tool" && repeatCount >= WARN_AT_REPEATS && !wasWarned) addPrompt("repeating");
    wasWarned = repeatCount >= WARN_AT_REPEATS;

    try {
      const { messages } = conversation;
      await agent.ask({
        role,
        system,
        messages,
        tools,
        files: agent.workspace.tree + conversation.editsDigest,
        signal,
        keep: ({ message, stop }) => conversation.add({ message, stop }),
      });
    } catch (error) {
      const isTooLong = error instanceof ModelError && error.fault === "context_full";
      if (!isTooLong || !(await compactHistory(agent))) throw error;
    }
  }
}

/** Shortens a conversation that no longer fits the model's context window. Returns false if it cannot. */
async function compactHistory({ conversation, ask, record, signal }: Agent): Promise<boolean> {
  const { messages, pinned } = conversation;
  const next = chooseCompaction(messages, pinned);
  if (!next) return false;

  if ("toSummarise" in next) {
    const steps = messages.slice(0, next.toSummarise).filter((message) => !pinned.has(message));
    conversation.add({
      compaction: { before: next.toSummarise, summary: await summariseMessages(steps, ask, signal) },
    });
  } else {
    conversation.add({ compaction: next });
  }
  record({ type: "context.compacted", how: "toSummarise" in next ? "summary" : "cut" });
  return true;
}

function takeParallelCalls({ conversation: { pending }, tools }: Agent): ToolCall[] {
  const end = pending.findIndex(({ name, args }) => !tools.find((tool) => tool.name === name)?.isParallel?.(args));
  return pending.slice(0, Math.min(end < 0 ? pending.length : end, MAX_PARALLEL_CALLS));
}

/** Runs calls that change no file. Their results are added in the order of the calls, whichever ends first. */
async function performInParallel(calls: ToolCall[], agent: Agent): Promise<void> {
  await storeEdits(agent.conversation, agent.workspace);
  for (const outcome of await Promise.allSettled(calls.map((call) => callTool(call, agent)))) {
    if (outcome.status === "rejected") throw outcome.reason;
    agent.conversation.add({ message: { role: "tool", ...outcome.value } });
  }
}

/** Runs one tool call, and checkpoints its result together with its effect on the files. */
async function performCall(call: ToolCall, agent: Agent): Promise<void> {
  const { conversation, tools, workspace, redact } = agent;
  const tool = tools.find(({ name }) => name === call.name);
  const needsCapture = tool !== undefined && tool.risk !== "read_only" && !tool.replayable;

  if (conversation.wasInterrupted(call)) {
    return conversation.add({
      message: { role: "tool", callId: call.id, text: renderPrompt("interrupted"), failed: true },
    });
  }

  // Snapshot the earlier edits first, so that a call that fails halfway cannot mix its changes into them.
  if (needsCapture) await storeEdits(conversation, workspace);

  let executedArgs: ToolCall["args"] | undefined;
  const listener: ToolCallListener = {
    onStart: () => conversation.add({ starting: call.id }),
    onSuccess(args) {
      if (tool?.replayable) executedArgs = args;
    },
  };
  const result = await callTool(call, agent, listener);

  // If a hook rewrote the arguments, they may hold a secret. The checkpoint then stores the files instead of the call.
  const edit = isDeepStrictEqual(executedArgs, call.args) ? { name: call.name, args: call.args } : undefined;
  const files = needsCapture || (executedArgs && !edit) ? await captureFiles(workspace) : undefined;
  const newlyLost = files?.notCarried?.filter((message) => !conversation.notCarried.includes(message)) ?? [];
  const lost = newlyLost.length > 0 && renderPrompt("not-carried", { reasons: newlyLost.join("\n") });
  const text = [result.text, lost, redact(agent.annotate?.(call) ?? "")].filter(Boolean).join("\n\n");
  const isRoutine = !result.failed && text === result.text && (tool?.replayable || tool?.isRoutine?.(text));
  conversation.add({ message: { role: "tool", ...result, text }, ...files, edit, ...(isRoutine && { isRoutine }) });
}

/** Checkpoints the files as a tree, so that the edits so far no longer have to be replayed after a restart. */
async function storeEdits(conversation: Conversation, workspace: Workspace): Promise<void> {
  if (conversation.edits.length) conversation.add(await captureFiles(workspace));
}

async function captureFiles(workspace: Workspace): Promise<{ tree: string; notCarried?: string[] }> {
  const tree = await workspace.capture();
  return { tree, ...(workspace.notCarried.length > 0 && { notCarried: workspace.notCarried }) };
}

/** Returns how the run ended, or undefined if the model should be asked again. */
function findResult(conversation: Conversation, tools: Tool[]): AgentResult | undefined {
  const { messages, stop } = conversation;
  const last = messages.at(-1);
  if (last?.role === "assistant") {
    if (stop !== "cut_off") return { how: stop === "refused" ? "refused" : "replied", text: last.text };
    const replies = messages.filter((message) => message.role === "assistant").slice(-MAX_CUT_OFF_REPLIES);
    return replies.length === MAX_CUT_OFF_REPLIES && replies.every(({ calls }) => !calls.length)
      ? { how: "cut_off" }
      : undefined;
  }

  const turn = messages.findLastIndex(({ role }) => role !== "tool");
  const [reply, ...results] = messages.slice(turn);
  const submission = (reply?.role === "assistant" ? reply.calls : []).find((call, index) => {
    const result = results[index];
    return (
      result?.role === "tool" && !result.failed && tools.some(({ name, submits }) => name === call.name && submits)
    );
  });
  if (submission) return { how: "submitted", args: submission.args };

  const lastCall = reply?.role === "assistant" && !conversation.needsAttention ? reply.calls.at(-1) : undefined;
  const text = lastCall && tools.find(({ name }) => name === lastCall.name)?.readLastMessage?.(lastCall.args);
  if (text) return { how: "replied", text };

  if (conversation.repeatCount < STOP_AT_REPEATS) return undefined;
  // A cut-off call has no arguments, so several of them look like a repeat even though the model is not looping.
  return { how: stop === "cut_off" ? "cut_off" : "looped" };
}
