import { ExtensionError } from "../../base/extensions/load.ts";
import type { Tool as CustomTool } from "../../base/extensions/public.ts";
import type { Tool } from "./tool.ts";

/** Adds the tools from the user's modules. They go through `callTool` too, and cannot replace another tool. */
export function withCustomTools(tools: Tool[], custom: CustomTool[]): Tool[] {
  const all = [...tools, ...custom.map(adaptCustomTool)];
  const twice = all.find(({ name }, index) => all.findIndex((other) => other.name === name) !== index);
  if (twice) throw new ExtensionError(`Two tools are called ${twice.name}. Rename the one in your module.`);
  return all;
}

function adaptCustomTool(tool: CustomTool): Tool {
  const { name, description, input: schema, risk } = tool;
  return {
    name,
    description,
    schema,
    risk,
    reachesOutside: () => risk !== "read_only" && risk !== "internal_draft",
    run: async (args, { workspace, signal }) =>
      String((await tool.run(args, { folder: workspace.root, signal })) ?? "Done."),
  };
}
