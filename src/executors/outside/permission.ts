import type { ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { type Action, authorise, type Decision, rulesToAllow } from "../../policy/authorise.ts";
import { clip } from "../../sandbox/output.ts";
import { examinePath } from "../../tools/project-file.ts";
import { runCommand } from "../../tools/run-command.ts";
import { ToolError } from "../../tools/tool.ts";
import { withoutWorkspacePath } from "../../workspace/command.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Ports } from "../executor.ts";

export interface PermissionContext {
  workspace: Workspace;
  ports: Ports;
  /** Hears of a call just before the user is asked about it. */
  onAsk(call: string): void;
}

const EDIT = { tool: "edit_file", risk: "internal_draft" } as const;

/** The tool of ours whose rules apply to each kind of call. */
const LIKE: Partial<Record<ToolKind, Pick<Action, "tool" | "risk">>> = {
  read: { tool: "read_file", risk: "read_only" },
  search: { tool: "search", risk: "read_only" },
  edit: EDIT,
  delete: EDIT,
  move: EDIT,
  execute: { tool: "run_command", risk: "internal_draft" },
  fetch: { tool: "fetch_url", risk: "external_communication" },
};
const UNKNOWN = { tool: "agent_tool", risk: "external_communication" } as const;

// The protocol leaves a call's input to each agent. These are the usual names.
const text = z.string().min(1).optional().catch(undefined);
const quoted = z
  .array(z.string())
  .transform((words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" "));
const inputSchema = z
  .object({ command: quoted.or(text), url: text, path: text, file_path: text, filePath: text, filepath: text })
  .partial()
  .catch({});

/** Why the agent may not make this call, if it may not. Halts the goal while the user has yet to answer. */
export async function objectionTo(call: ToolCallUpdate, context: PermissionContext): Promise<string | undefined> {
  const { workspace, ports } = context;
  const { authority } = ports;
  const { tool, risk } = LIKE[call.kind ?? "other"] ?? UNKNOWN;

  const args = argsOf(call, workspace);
  ports.record({ type: "tool.started", callId: call.toolCallId, tool, args, risk });

  let action: Action = { tool, risk, parts: [] };
  let decision: Decision;
  try {
    action = { ...action, ...(await examine(tool, call, workspace)) };
    decision = decide(action, ports);
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    decision = { verdict: "deny", why: "it names a path outside the project" };
  }

  const { verdict, why } = decision;
  ports.record({ type: "tool.decided", callId: call.toolCallId, tool, risk, verdict, why });
  if (verdict === "allow") return undefined;

  const shown = clip(JSON.stringify(args), 4000);
  if (verdict === "deny") return `${shown} is not allowed: ${why}.`;

  context.onAsk(shown);
  const answer = await authority.approval({
    tool,
    risk,
    args,
    why,
    rules: rulesToAllow(action, authority.permissions),
  });
  await authority.use([answer.id]);
  if (answer.status === "approved") return undefined;
  return `The user denied ${shown}${answer.message ? `: ${answer.message}` : "."}`;
}

/** The protocol does not tell writing a file from editing one, so a rule against either holds. */
function decide(action: Action, { authority: { permissions } }: Ports): Decision {
  const decision = authorise(action, permissions);
  if (action.tool !== EDIT.tool || decision.verdict === "deny") return decision;

  const asWrite = authorise({ ...action, tool: "write_file" }, { ...permissions, mode: "auto" });
  return asWrite.verdict === "allow" ? decision : asWrite;
}

async function examine(tool: string, call: ToolCallUpdate, workspace: Workspace): Promise<Partial<Action>> {
  const { command, url, ...named } = inputSchema.parse(call.rawInput);
  const opaque = { isOpaque: true };
  if (tool === UNKNOWN.tool) return call.title ? { parts: [{ text: call.title }] } : opaque;
  if (tool === "run_command") return (command && (await runCommand.examine?.({ command }, workspace))) || opaque;
  if (tool === "fetch_url") return url && URL.canParse(url) ? { parts: [{ text: new URL(url).href }] } : opaque;

  const paths = [...pathsOf(call), ...Object.values(named).flatMap((path) => path ?? [])];
  const examined = await Promise.all([...new Set(paths)].map((path) => examinePath({ path }, workspace)));
  return {
    parts: examined.flatMap(({ parts = [] }) => parts),
    secretFiles: examined.flatMap(({ secretFiles = [] }) => secretFiles),
    isOpaque: !paths.length,
  };
}

function pathsOf({ locations, content }: ToolCallUpdate): string[] {
  const changed = (content ?? []).flatMap((item) => (item.type === "diff" ? item.path : []));
  return [...(locations ?? []).map(({ path }) => path), ...changed];
}

/** What an approval is bound to. It has to come out the same when a new process asks again, in a new workspace. */
function argsOf(call: ToolCallUpdate, workspace: Workspace): Record<string, unknown> {
  const { command, url } = inputSchema.parse(call.rawInput);
  const path = [...new Set(pathsOf(call))].join(", ") || undefined;
  const diffs = call.content?.filter(({ type }) => type === "diff");
  const args =
    call.kind === "execute" && command ? { command } : { title: call.title, path, url, input: call.rawInput ?? diffs };

  return JSON.parse(JSON.stringify(args), (_, value: unknown) =>
    typeof value === "string" ? withoutWorkspacePath(workspace, value) : value,
  );
}
