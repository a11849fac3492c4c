import {
  type ClientContext,
  client,
  methods,
  PROTOCOL_VERSION,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionUpdate,
  type StopReason,
  type Stream,
  type ToolCallUpdate,
} from "@agentclientprotocol/sdk";
import { prompt } from "../../config/package-files.ts";
import { withTimeout } from "../../sandbox/timeout.ts";
import type { Account, Launch } from "./launch.ts";
import { objectionTo, type PermissionContext } from "./permission.ts";

interface Context extends PermissionContext {
  /** The SDK would hand a handler's error to the agent. One that must stop the goal goes here. */
  halt: AbortController;
}

const START_MS = 60_000;
const MOST_TURNS = 4;
const LONGEST_MESSAGE = 100_000;
const CANCELLED: RequestPermissionResponse = { outcome: { outcome: "cancelled" } };

/** One session: the prompt, then the reasons for any refusals, which the protocol has no other place for. */
export function converse(stream: Stream, launch: Launch, first: string, context: Context): Promise<Account> {
  const calls = new Map<string, ToolCallUpdate>();
  const objections: string[] = [];
  let said = "";
  let agentName: string | undefined;

  // A request may name only the call's id, and leave the rest to the updates before it.
  function merged(update: ToolCallUpdate): ToolCallUpdate {
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    return { ...calls.get(update.toolCallId), ...Object.fromEntries(given), toolCallId: update.toolCallId };
  }

  function hear(update: SessionUpdate): void {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
      said = (said + update.content.text).slice(-LONGEST_MESSAGE);
    if (update.sessionUpdate !== "tool_call" && update.sessionUpdate !== "tool_call_update") return;

    // The report is what follows the last call.
    if (update.sessionUpdate === "tool_call") said = "";
    if (update.status === "completed" || update.status === "failed") calls.delete(update.toolCallId);
    else calls.set(update.toolCallId, merged(update));
  }

  async function answer({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const objection = await objectionTo(withCommand(merged(toolCall), agentName), context);
    if (objection) objections.push(objection);

    // Never "always": the agent would stop asking, and later calls would pass the rules by.
    const option = options.find(({ kind }) => kind === (objection ? "reject_once" : "allow_once"));
    return option ? { outcome: { outcome: "selected", optionId: option.optionId } } : CANCELLED;
  }

  async function work(agent: ClientContext): Promise<Account> {
    const late = new Error("It did not open a session within a minute. Do its arguments start it in ACP mode?");
    const { sessionId, name } = await withTimeout(context.ports.deadline, START_MS, late, () =>
      openSession(agent, launch.root),
    );
    agentName = name;

    let text = first;
    for (let turn = 1; ; turn++) {
      const { stopReason } = await agent.request(methods.agent.session.prompt, {
        sessionId,
        prompt: [{ type: "text", text }],
      });
      if (!objections.length || turn === MOST_TURNS) return accountOf(launch, stopReason, said);
      text = context.ports.redact(prompt("outside-denied", { reasons: objections.splice(0).join("\n") }));
    }
  }

  return client({ name: "goald" })
    .onNotification(methods.client.session.update, ({ params }) => hear(params.update))
    .onRequest(methods.client.session.requestPermission, ({ params }) =>
      answer(params).catch((error: unknown) => {
        context.halt.abort(error);
        return CANCELLED;
      }),
    )
    .connectWith(stream, work);
}

/** It is offered no files or terminals of ours, so all that it does happens inside its sandbox. */
async function openSession(agent: ClientContext, cwd: string): Promise<{ sessionId: string; name?: string }> {
  const { protocolVersion, agentInfo } = await agent.request(methods.agent.initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (protocolVersion !== PROTOCOL_VERSION)
    throw new Error(`It speaks version ${protocolVersion} of ACP, and goald speaks ${PROTOCOL_VERSION}.`);

  const { sessionId } = await agent.request(methods.agent.session.new, { cwd, mcpServers: [] });
  return { sessionId, name: agentInfo?.name };
}

/** Gemini CLI sends no input, and gives the command as the title. Another agent's title may be only a description. */
function withCommand(call: ToolCallUpdate, agentName: string | undefined): ToolCallUpdate {
  if (agentName !== "gemini-cli" || call.kind !== "execute") return call;
  return { ...call, rawInput: call.rawInput ?? { command: call.title } };
}

function accountOf({ name, shorten }: Launch, stopReason: StopReason, said: string): Account {
  if (stopReason === "end_turn") return { report: shorten(said), ending: "finished" };

  const report = `The agent ${name} stopped with ${stopReason}.\n${shorten(said)}`.trim();
  return { report, ending: stopReason === "refusal" ? "refused" : "failed" };
}
