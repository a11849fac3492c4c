import { editFileTool } from "./edit-file.ts";
import { fetchUrlTool } from "./fetch-url.ts";
import { listFilesTool } from "./list-files.ts";
import { readFileTool } from "./read-file.ts";
import { runCommandTool } from "./run-command.ts";
import { searchTool } from "./search.ts";
import { loadSkillTool } from "./skills.ts";
import type { Tool } from "./tool.ts";
import { writeFileTool } from "./write-file.ts";

/** The tools of the planner and the reviewer, which may not change files. */
export const READING_TOOLS: Tool[] = [readFileTool, listFilesTool, searchTool];

/** The built-in tools of the agent executor. The order is part of every request, so add new tools at the end. */
export const AGENT_TOOLS: Tool[] = [
  ...READING_TOOLS,
  editFileTool,
  writeFileTool,
  runCommandTool,
  fetchUrlTool,
  loadSkillTool,
];
