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
import { renderPrompt } from "../../../base/package-files.ts";
import { withTimeout } from "../../../base/timeout.ts";
import type { AgentLauncher, AgentReport } from "./launch.ts";
import { type AcpContext, findDenial } from "./permission.ts";

const START_TIMEOUT_MS = 60_000;
const MAX_TURNS = 4;
const MAX_MESSAGE_LENGTH = 100_000;
const CANCELLED: RequestPermissionResponse = { outcome: { outcome: "cancelled" } };

/** Runs one ACP session. ACP cannot attach a reason to a denied call, so reasons are sent as follow-up prompts. */
export function runAcpSession(
  stream: Stream,
  launcher: AgentLauncher,
  prompt: string,
  context: AcpContext,
  stopGoal: (error: unknown) => void,
): Promise<AgentReport> {
  const calls = new Map<string, ToolCallUpdate>();
  const denials: string[] = [];
  let lastMessage = "";
  let agentName: string | undefined;

  // A permission request may contain only the call's id. The details then come from earlier updates.
  function mergeUpdate(update: ToolCallUpdate): ToolCallUpdate {
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    return { ...calls.get(update.toolCallId), ...Object.fromEntries(given), toolCallId: update.toolCallId };
  }

  function handleUpdate(update: SessionUpdate): void {
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text")
      lastMessage = (lastMessage + update.content.text).slice(-MAX_MESSAGE_LENGTH);
    if (update.sessionUpdate !== "tool_call" && update.sessionUpdate !== "tool_call_update") return;

    // The agent's report is the text after its last tool call.
    if (update.sessionUpdate === "tool_call") lastMessage = "";
    if (update.status === "completed" || update.status === "failed") calls.delete(update.toolCallId);
    else calls.set(update.toolCallId, mergeUpdate(update));
  }

  async function answerPermissionRequest({
    toolCall,
    options,
  }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    const denial = await findDenial(withCommand(mergeUpdate(toolCall), agentName), context);
    if (denial) denials.push(denial);

    // Never choose "allow_always": the agent would stop asking, and its later calls would bypass the rules.
    const option = options.find(({ kind }) => kind === (denial ? "reject_once" : "allow_once"));
    return option ? { outcome: { outcome: "selected", optionId: option.optionId } } : CANCELLED;
  }

  async function runTurns(agent: ClientContext): Promise<AgentReport> {
    const timeoutError = new Error("It did not open a session within a minute. Do its arguments start it in ACP mode?");
    const { sessionId, name } = await withTimeout(context.ports.deadline, START_TIMEOUT_MS, timeoutError, () =>
      openSession(agent, launcher.root),
    );
    agentName = name;

    let text = prompt;
    for (let turn = 1; ; turn++) {
      const { stopReason } = await agent.request(methods.agent.session.prompt, {
        sessionId,
        prompt: [{ type: "text", text }],
      });
      if (!denials.length || turn === MAX_TURNS) return toReport(launcher, stopReason, lastMessage);
      text = context.ports.redact(renderPrompt("outside-denied", { reasons: denials.splice(0).join("\n") }));
    }
  }

  return client({ name: "goald" })
    .onNotification(methods.client.session.update, ({ params }) => handleUpdate(params.update))
    .onRequest(methods.client.session.requestPermission, ({ params }) =>
      answerPermissionRequest(params).catch((error: unknown) => {
        // The SDK would send a thrown error to the agent, but this one has to stop the goal.
        stopGoal(error);
        return CANCELLED;
      }),
    )
    .connectWith(stream, runTurns);
}

/** The agent is offered no file or terminal capabilities, so everything that it does happens inside its sandbox. */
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

function toReport({ name, shorten }: AgentLauncher, stopReason: StopReason, lastMessage: string): AgentReport {
  if (stopReason === "end_turn") return { report: shorten(lastMessage), ending: "finished" };

  const report = `The agent ${name} stopped with ${stopReason}.\n${shorten(lastMessage)}`.trim();
  return { report, ending: stopReason === "refusal" ? "refused" : "failed" };
}
