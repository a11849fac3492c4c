import type { Report } from "./check.ts";
import type { ToolRun } from "./ecosystem.ts";

/** Reads the output of a failed command that no reader could explain. */
export function readPlainOutput(_run: ToolRun): Report {
  return { findings: [], tests: [] };
}
