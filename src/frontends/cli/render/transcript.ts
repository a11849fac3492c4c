import { formatCost, formatCount } from "../../../base/units.ts";
import type { ToolCall } from "../../../models/model.ts";
import type { RecordedConversation, Turn } from "../../../state/trace/transcript.ts";
import { type Colours, sanitise } from "../terminal.ts";

const NO_CONVERSATION =
  "There is no transcript. No model has answered. A command, the fixers and an outside agent leave none.";

export function renderTranscript(conversations: RecordedConversation[], colours: Colours): string {
  return (
    conversations.map((conversation) => renderConversation(conversation, colours)).join("\n\n\n") || NO_CONVERSATION
  );
}

function renderConversation({ role, attempt, system, tools, turns }: RecordedConversation, colours: Colours): string {
  const { bold, cyan, dim, green } = colours;
  // Every line of a message is indented, so that its text cannot pass for a heading.
  const block = (heading: string, text: string) => {
    const body = sanitise(text).trimEnd();
    return body ? `${heading}\n${body.replace(/^(?=.)/gm, "    ")}` : heading;
  };
  const calls = turns.flatMap((turn) => turn.calls);
  const findToolName = (callId: string) => sanitise(calls.find(({ id }) => id === callId)?.name ?? "a tool");

  const blocks = turns.flatMap((turn) => [
    ...turn.input.map((message) =>
      message.role === "user"
        ? block(cyan("User"), message.text)
        : block(dim(`${message.failed ? "Error" : "Result"} of ${findToolName(message.callId)}`), message.text),
    ),
    block(`${green("Model")} ${dim(describeCall(turn))}`, turn.text),
    ...turn.calls.map((call) => block(green(`Calls ${sanitise(call.name)}`), formatArguments(call))),
  ]);
  return [
    bold(sanitise(`=== ${role}${attempt ? `, attempt ${attempt}` : ""} ===`)),
    block(cyan("System"), system),
    ...(tools.length ? [block(cyan("Tools"), tools.map(({ name }) => name).join(", "))] : []),
    ...blocks,
  ].join("\n\n");
}

function describeCall({ model, usage }: Turn): string {
  const amount = usage
    ? `${formatCount(usage.inputTokens + usage.outputTokens, "token")}, ${formatCost(usage.costUsd)}`
    : "from the cache";
  return sanitise(`(${model}, ${amount})`);
}

function formatArguments({ args, problem }: ToolCall): string {
  const lines = Object.entries(args).map(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return text.includes("\n") ? `${name}:\n${text.trimEnd().replace(/^/gm, "  ")}` : `${name}: ${text}`;
  });
  return problem ?? lines.join("\n");
}
