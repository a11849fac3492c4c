import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import type { ScenarioStep, ScriptedReply, ScriptedRole } from "./format.ts";

interface ChatRequest {
  messages: { content?: unknown }[];
  tools?: { function: { name: string } }[];
}

/** Every reply reports this many output tokens, so that a case can predict what a call costs. */
const REPLY_TOKENS = 100;

const ROLE_BY_TOOL: [tool: string, ScriptedRole][] = [
  ["submit_plan", "planner"],
  ["submit_review", "reviewer"],
  ["submit_learnings", "reflector"],
];

/** What a role replies when its script has run out. Other roles reply "Done.". */
const DEFAULT_REPLIES: Partial<Record<ScriptedRole, ScriptedReply>> = {
  reviewer: { calls: [["submit_review", { approved: true, feedback: "" }]] },
  reflector: { calls: [["submit_learnings", { learnings: [] }]] },
};

const ERROR_REPLIES = {
  outage: { status: 503, error: { message: "The scripted model is down." } },
  too_long: { status: 400, error: { code: "context_length_exceeded", message: "Past the maximum context length." } },
};

/** Speaks Chat Completions on loopback, so that a scenario goes through the real adapter. */
export class ScriptedModel {
  /** The requests received since the script was last set. */
  requests: { role: ScriptedRole; text: string }[] = [];
  /** Called for a `crash` reply, and for a command that fetches /crash. */
  onCrash = async () => {};
  private script: ScenarioStep["replies"] = {};
  private calls = 0;
  private readonly server = createServer((request, response) => {
    this.serve(request, response).catch(() => response.destroy());
  });

  async listen(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  play(replies: ScenarioStep["replies"]): void {
    this.script = JSON.parse(JSON.stringify(replies).replaceAll("{{server}}", this.url));
    this.requests = [];
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    if (request.url === "/crash") await this.onCrash();
    if (request.method !== "POST") return response.end();

    const body = await readText(request);
    const { messages, tools = [] }: ChatRequest = JSON.parse(body);
    const role = detectRole(tools.map((tool) => tool.function.name));
    this.requests.push({ role, text: messages.map(({ content }) => content ?? "").join("\n") });

    const reply = this.script[role]?.shift() ?? DEFAULT_REPLIES[role] ?? { text: "Done." };
    if (reply === "crash") return this.onCrash().then(() => response.destroy());
    if (typeof reply === "string") {
      const { status, error } = ERROR_REPLIES[reply];
      return response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
    }

    const usage = { prompt_tokens: Math.ceil(body.length / 4), completion_tokens: REPLY_TOKENS };
    const chunk = { choices: [{ index: 0, delta: this.deltaOf(reply), finish_reason: "stop" }], usage };
    response.writeHead(200, { "content-type": "text/event-stream" });
    return response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  }

  private deltaOf(reply: Exclude<ScriptedReply, string>) {
    if ("text" in reply) return { content: reply.text };

    const calls = reply.calls.map(([name, args], index) => ({
      index,
      id: `call_${++this.calls}`,
      function: { name, arguments: JSON.stringify(args) },
    }));
    return { tool_calls: calls };
  }
}

function detectRole(tools: string[]): ScriptedRole {
  if (!tools.length) return "summariser";
  return ROLE_BY_TOOL.find(([tool]) => tools.includes(tool))?.[1] ?? "worker";
}
