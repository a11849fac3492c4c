import { editFile } from "./edit-file.ts";
import { fetchUrl } from "./fetch-url.ts";
import { listFiles } from "./list-files.ts";
import { readFile } from "./read-file.ts";
import { runCommand } from "./run-command.ts";
import { search } from "./search.ts";
import { loadSkill } from "./skills.ts";
import type { Tool } from "./tool.ts";
import { writeFile } from "./write-file.ts";

export const READING_TOOLS: Tool[] = [readFile, listFiles, search];
export const WORKER_TOOLS: Tool[] = [...READING_TOOLS, editFile, writeFile, runCommand, fetchUrl, loadSkill];
