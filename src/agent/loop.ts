import { isDeepStrictEqual } from "node:util";
import { renderPrompt } from "../base/package-files.ts";
import { ModelError, type ToolCall } from "../models/model.ts";
import { chooseCompaction } from "./compaction.ts";
import type { Conversation, ReplayableCall } from "./conversation.ts";
import type { AskModel } from "./metered-model.ts";
import { summariseMessages } from "./summarise.ts";
import { callTool, type ToolCallContext } from "./tools/call.ts";
import { toToolDefinition } from "./tools/tool.ts";

export interface Agent extends ToolCallContext {
  role: string;
  system: string;
  conversation: Conversation;
  ask: AskModel;
  /** All that the user has added to the goal so far. Each note is passed on once, at the next step. */
  notes(): string[] | Promise<string[]>;
}

export type AgentResult =
  | { how: "replied" | "refused"; text: string }
  | { how: "submitted"; args: ToolCall["args"] }
  | { how: "looped" | "cut_off" };

const WARN_AT_REPEATS = 3;
const STOP_AT_REPEATS = 5;

/** Runs an agent to its end, from wherever its conversation stands. */
export async function runAgent(agent: Agent): Promise<AgentResult> {
  const end = await runLoop(agent).catch(async (error: unknown) => {
    // A goal that is parked shows how far it got. After an abort, an edit may be half recorded.
    if (!agent.signal.aborted) await storeEdits(agent);
    throw error;
  });
  await storeEdits(agent);
  return end;
}

async function runLoop(agent: Agent): Promise<AgentResult> {
  const { role, system, conversation, signal } = agent;
  const tools = agent.tools.map(toToolDefinition);
  const addPrompt = (name: string) => conversation.add({ message: { role: "user", text: renderPrompt(name) } });

  for (let wasWarned = false; ; ) {
    for (let [call] = conversation.pending; call; [call] = conversation.pending) await performCall(call, agent);

    for (const note of (await agent.notes()).slice(conversation.noteCount)) {
      conversation.add({ message: { role: "user", text: agent.redact(renderPrompt("note", { note })) }, isNote: true });
    }

    const end = findResult(agent);
    if (end) return end;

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
      if (!(error instanceof ModelError && error.fault === "context_full" && (await compactHistory(agent))))
        throw error;
    }
  }
}

async function compactHistory(agent: Agent): Promise<boolean> {
  const { conversation, record } = agent;
  const { messages, pinned } = conversation;
  const next = chooseCompaction(messages, pinned);
  if (!next) return false;

  if ("toSummarise" in next) {
    const steps = messages.slice(0, next.toSummarise).filter((message) => !pinned.has(message));
    conversation.add({ compaction: { before: next.toSummarise, summary: await summariseMessages(steps, agent) } });
  } else {
    conversation.add({ compaction: next });
  }
  record({ type: "context.compacted", how: "toSummarise" in next ? "summary" : "cut" });
  return true;
}

async function performCall(call: ToolCall, agent: Agent): Promise<void> {
  const { conversation, workspace } = agent;
  const tool = agent.tools.find(({ name }) => name === call.name);
  const needsCapture = tool !== undefined && tool.risk !== "read_only" && !tool.replayable;

  if (conversation.wasInterrupted(call)) {
    return conversation.add({
      message: { role: "tool", callId: call.id, text: renderPrompt("interrupted"), failed: true },
    });
  }

  // A call that breaks off half way must not leave its traces in the tree of the edits before it.
  if (needsCapture) await storeEdits(agent);

  let ran: ReplayableCall["args"] | undefined;
  const result = await callTool(call, {
    ...agent,
    onStart: () => conversation.add({ starting: call.id }),
    onSuccess(args) {
      if (tool?.replayable) ran = args;
    },
  });

  // What a hook put into an edit may be secret, so it stays out of the database.
  const edit = isDeepStrictEqual(ran, call.args) ? { name: call.name, args: call.args } : undefined;
  const files = needsCapture || (ran && !edit) ? await captureFiles(workspace) : undefined;
  const newlyLost = files?.notCarried?.filter((message) => !conversation.notCarried.includes(message)) ?? [];
  const text = newlyLost.length
    ? `${result.text}\n\n${renderPrompt("not-carried", { reasons: newlyLost.join("\n") })}`
    : result.text;
  conversation.add({ message: { role: "tool", ...result, text }, ...files, edit });
}

async function storeEdits({ conversation, workspace }: Agent): Promise<void> {
  if (conversation.edits.length) conversation.add(await captureFiles(workspace));
}

async function captureFiles(workspace: Agent["workspace"]): Promise<{ tree: string; notCarried?: string[] }> {
  const tree = await workspace.capture();
  return { tree, ...(workspace.notCarried.length > 0 && { notCarried: workspace.notCarried }) };
}

function findResult({ conversation, tools }: Agent): AgentResult | undefined {
  const { messages, stop } = conversation;
  const last = messages.at(-1);
  if (last?.role === "assistant") {
    if (stop !== "cut_off") return { how: stop === "refused" ? "refused" : "replied", text: last.text };
    const replies = messages.filter((message) => message.role === "assistant").slice(-WARN_AT_REPEATS);
    return replies.length === WARN_AT_REPEATS && replies.every(({ calls }) => !calls.length)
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

  if (conversation.repeatCount < STOP_AT_REPEATS) return undefined;
  // Calls that are cut off have no arguments, so they look alike whatever the model was writing.
  return { how: stop === "cut_off" ? "cut_off" : "looped" };
}
