import { editFileTool } from "./edit-file.ts";
import { fetchUrlTool } from "./fetch-url.ts";
import { listFilesTool } from "./list-files.ts";
import { readFileTool } from "./read-file.ts";
import { runCommandTool } from "./run-command.ts";
import { searchTool } from "./search.ts";
import { loadSkillTool } from "./skills.ts";
import type { Tool } from "./tool.ts";
import { writeFileTool } from "./write-file.ts";

export const READING_TOOLS: Tool[] = [readFileTool, listFilesTool, searchTool];
export const AGENT_TOOLS: Tool[] = [
  ...READING_TOOLS,
  editFileTool,
  writeFileTool,
  runCommandTool,
  fetchUrlTool,
  loadSkillTool,
];
