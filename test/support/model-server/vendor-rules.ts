// What one vendor's models refuse through Chat Completions, beyond the rules that every server has.

const callsOf = (messages) => messages.flatMap((message) => message.tool_calls ?? []);

export function vendorViolation(body): string | undefined {
  const { model } = body;
  if (model.startsWith("deepseek")) return deepSeek(body);
  if (model.startsWith("gemini-3")) return gemini(body);
  if (/^(mi|magi|dev|code)stral/.test(model)) return mistral(body);
  if (/^(gpt-|o\d)/.test(model)) return openAi(body);
}

function deepSeek({ messages, tools, tool_choice = "auto" }) {
  const turns = messages.filter((message) => message.role === "assistant");

  if (messages.some((message) => message.role === "developer")) return "messages.role: unknown variant `developer`";
  if (turns.some((turn) => turn.content == null)) return "Invalid assistant message: content must be set";
  if (tool_choice !== "auto" && tool_choice !== "none") return "Thinking mode does not support this tool_choice";
  if (tools && turns.some((turn) => typeof turn.reasoning_content !== "string")) {
    return "The `reasoning_content` in the thinking mode must be passed back to the API.";
  }
}

/** The first call of each step since the user's last message must be signed. LiteLLM keeps the signature in the id. */
function gemini({ messages }) {
  const steps = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  const isSigned = (call) => call.extra_content?.google?.thought_signature || call.id.includes("__thought__");
  if (steps.some(({ tool_calls: calls }) => calls && !isSigned(calls[0]))) {
    return "Function call is missing a thought_signature in functionCall parts.";
  }
}

function mistral({ messages }) {
  const odd = callsOf(messages).find(({ id }) => !/^[a-z\d]{9}$/i.test(id));
  if (odd) return `Tool call id was ${odd.id} but must be a-z, A-Z, 0-9, with a length of 9.`;
  if (messages.some(({ role }, index) => role === "user" && messages[index - 1]?.role === "tool")) {
    return "Unexpected role 'user' after role 'tool'";
  }
}

function openAi({ model, messages, reasoning_effort: effort }) {
  if (callsOf(messages).some(({ id }) => id.length > 40)) {
    return "Invalid 'tool_calls[0].id': string too long. Expected a string with maximum length 40.";
  }
  if (effort === "none" && /^gpt-6(\.\d)?-astra|^gpt-6\.[1-9]-sol/.test(model)) {
    return "Unsupported value: 'reasoning_effort' does not support 'none' with this model.";
  }
}
