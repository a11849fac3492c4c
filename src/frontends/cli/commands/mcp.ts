import type { CommandContext } from "../context.ts";

export async function mcp({ caller, print }: CommandContext, options: { skill?: boolean }): Promise<void> {
  if (options.skill) {
    const skill = (await import("../../../operations/project/skills.ts")).readShippedSkill();
    return print(skill, () => skill.text.trimEnd());
  }

  if (process.stdin.isTTY)
    caller.warn("This speaks MCP on stdin and stdout, and is for an agent to start. Ctrl-D ends it.");
  await (await import("../../mcp/server.ts")).serveMcp(caller);
}
