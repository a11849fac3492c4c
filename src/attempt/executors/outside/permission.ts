import type { ToolCallUpdate, ToolKind } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { authorise, type PolicyDecision, suggestAllowRules, type ToolAction } from "../../../agent/policy/authorise.ts";
import { examinePath } from "../../../agent/tools/project-file.ts";
import { runCommandTool } from "../../../agent/tools/run-command.ts";
import { ToolError } from "../../../agent/tools/tool.ts";
import type { Permissions } from "../../../base/config/settings.ts";
import { truncateMiddle } from "../../../base/text.ts";
import { withoutWorkspacePath } from "../../../workspace/command.ts";
import type { Workspace } from "../../../workspace/workspace.ts";
import type { AttemptPorts } from "../../ports.ts";

export interface AcpContext {
  workspace: Workspace;
  ports: Pick<AttemptPorts, "gate" | "record" | "redact" | "deadline">;
  /** Called just before the user is asked to approve a call. */
  onAsk(call: string): void;
}

const EDIT = { tool: "edit_file", risk: "internal_draft" } as const;

/** For each kind of ACP call, the goald tool whose permission rules apply to it. */
const EQUIVALENT_TOOLS: Partial<Record<ToolKind, Pick<ToolAction, "tool" | "risk">>> = {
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
const optionalText = z.string().min(1).optional().catch(undefined);
const wordList = z
  .array(z.string())
  .transform((words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" "));
const inputSchema = z
  .object({
    command: wordList.or(optionalText),
    url: optionalText,
    path: optionalText,
    file_path: optionalText,
    filePath: optionalText,
    filepath: optionalText,
  })
  .partial()
  .catch({});

/** Returns why the call is denied, or undefined if it is allowed. Throws a `Halt` while an approval is pending. */
export async function findDenial(call: ToolCallUpdate, context: AcpContext): Promise<string | undefined> {
  const { workspace, ports } = context;
  const { gate } = ports;
  const { tool, risk } = EQUIVALENT_TOOLS[call.kind ?? "other"] ?? UNKNOWN;

  const args = getApprovalArgs(call, workspace);
  ports.record({ type: "tool.started", callId: call.toolCallId, tool, args, risk });

  let action: ToolAction = { tool, risk, targets: [] };
  let decision: PolicyDecision;
  try {
    action = { ...action, ...(await examineCall(tool, call, workspace)) };
    decision = decide(action, gate.permissions);
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    decision = { verdict: "deny", why: "it names a path outside the project" };
  }

  const { verdict, why } = decision;
  ports.record({ type: "tool.decided", callId: call.toolCallId, tool, risk, verdict, why });
  if (verdict === "allow") return undefined;

  const shown = truncateMiddle(JSON.stringify(args), 4000);
  if (verdict === "deny") return `${shown} is not allowed: ${why}.`;

  context.onAsk(shown);
  const answer = await gate.approval({ tool, risk, args, why, rules: suggestAllowRules(action, gate.permissions) });
  await gate.useApprovals([answer.id]);
  if (answer.status === "approved") return undefined;
  return `The user denied ${shown}${answer.message ? `: ${answer.message}` : "."}`;
}

/** ACP does not distinguish writing a file from editing one, so a deny or ask rule for either tool applies. */
function decide(action: ToolAction, permissions: Permissions): PolicyDecision {
  const decision = authorise(action, permissions);
  if (action.tool !== EDIT.tool || decision.verdict === "deny") return decision;

  const asWrite = authorise({ ...action, tool: "write_file" }, { ...permissions, mode: "auto" });
  return asWrite.verdict === "allow" ? decision : asWrite;
}

async function examineCall(tool: string, call: ToolCallUpdate, workspace: Workspace): Promise<Partial<ToolAction>> {
  const { command, url, ...named } = inputSchema.parse(call.rawInput);
  const opaque = { isOpaque: true };
  if (tool === UNKNOWN.tool) return call.title ? { targets: [{ text: call.title }] } : opaque;
  if (tool === "run_command") return (command && (await runCommandTool.examine?.({ command }, workspace))) || opaque;
  if (tool === "fetch_url") return url && URL.canParse(url) ? { targets: [{ text: new URL(url).href }] } : opaque;

  const paths = [...listPathsInCall(call), ...Object.values(named).flatMap((path) => path ?? [])];
  const examined = await Promise.all([...new Set(paths)].map((path) => examinePath({ path }, workspace)));
  return {
    targets: examined.flatMap(({ targets = [] }) => targets),
    secretFiles: examined.flatMap(({ secretFiles = [] }) => secretFiles),
    isOpaque: !paths.length,
  };
}

function listPathsInCall({ locations, content }: ToolCallUpdate): string[] {
  const changed = (content ?? []).flatMap((item) => (item.type === "diff" ? item.path : []));
  return [...(locations ?? []).map(({ path }) => path), ...changed];
}

/**
 * The arguments that identify a call in an approval. They must be the same when a restarted agent asks again from a new
 * workspace.
 */
function getApprovalArgs(call: ToolCallUpdate, workspace: Workspace): Record<string, unknown> {
  const { command, url } = inputSchema.parse(call.rawInput);
  const path = [...new Set(listPathsInCall(call))].join(", ") || undefined;
  const diffs = call.content?.filter(({ type }) => type === "diff");
  const args =
    call.kind === "execute" && command ? { command } : { title: call.title, path, url, input: call.rawInput ?? diffs };

  return JSON.parse(JSON.stringify(args), (_, value: unknown) =>
    typeof value === "string" ? withoutWorkspacePath(workspace, value) : value,
  );
}
