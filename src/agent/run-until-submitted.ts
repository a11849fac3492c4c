import { renderPrompt } from "../base/package-files.ts";
import { type Agent, runAgent } from "./loop.ts";
import { parseToolArgs } from "./tools/call.ts";
import { READING_TOOLS } from "./tools/index.ts";
import type { Tool } from "./tools/tool.ts";

const MAX_REMINDERS = 2;

/**
 * Runs a read-only agent, such as the planner or the reviewer, that must finish by calling `submit`. Returns that
 * call's arguments, or undefined if the model does not make the call even after the `reminder` prompt.
 */
export async function runUntilSubmitted<Args>(
  agent: Omit<Agent, "tools">,
  submit: Tool<Args>,
  reminder: string,
): Promise<Args | undefined> {
  for (let reminders = 0; ; reminders++) {
    const end = await runAgent({ ...agent, tools: [...READING_TOOLS, submit] });
    if (end.how === "submitted") return parseToolArgs(submit, end.args);
    if (end.how !== "replied" || reminders === MAX_REMINDERS) return undefined;

    agent.conversation.add({ message: { role: "user", text: renderPrompt(reminder) } });
  }
}
