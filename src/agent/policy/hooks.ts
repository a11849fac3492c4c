import { z } from "zod";
import type { Environment } from "../../base/config/environment.ts";
import { matchesWildcard } from "../../base/config/permission-rule.ts";
import type { Hook, Settings } from "../../base/config/settings.ts";
import { truncateMiddle } from "../../base/text.ts";
import { formatDuration } from "../../base/units.ts";
import { parseJsonAs } from "../../checks/parsing/json.ts";
import { runProcess } from "../../workspace/sandbox/process.ts";

export type HookEvent =
  | { event: "beforeTool"; tool: string; risk: string; args: Record<string, unknown> }
  | { event: "afterTool"; tool: string; risk: string; args: Record<string, unknown>; output: string; failed: boolean }
  | { event: "goalStart" }
  | { event: "goalEnd"; status: string; reason: string | null; message: string; branch: string | null };

/** Runs the user's hooks for an event, in order. Returns the event with their changes, or the reason for a veto. */
export type RunHooks = <Event extends HookEvent>(
  event: Event,
  signal: AbortSignal,
) => Promise<Event | { veto: string }>;

const DEFAULT_TIMEOUT_MS = 10_000;
const VETO_EXIT_CODE = 2;
const MAX_ANSWER_BYTES = 4 * 1024 * 1024;

const answerSchema = z.object({ args: z.record(z.string(), z.unknown()).optional(), output: z.string().optional() });

/**
 * Hooks are the user's own commands, so they run in the project's folder and outside the sandbox. `requireTrust` is
 * called before each one, and throws if it may not run.
 */
export function createHookRunner(
  hooks: Settings["hooks"],
  goal: { id: number; text: string; project: string },
  env: Environment,
  requireTrust: () => void,
): RunHooks {
  return async (given, signal) => {
    let event = given;
    const applies = (hook: Hook) => !("tool" in given) || matchesTool(hook, given.tool);

    for (const hook of hooks[given.event].filter(applies)) {
      requireTrust();
      const answer = await runHook(hook, { ...event, goal }, { cwd: goal.project, env, signal });
      if ("veto" in answer) return answer;
      if (event.event === "beforeTool" && answer.args) event = { ...event, args: answer.args };
      if (event.event === "afterTool" && answer.output !== undefined) event = { ...event, output: answer.output };
    }
    return event;
  };
}

/** A hook that fails, times out or prints invalid JSON counts as a veto. */
async function runHook(hook: Hook, event: object, where: { cwd: string; env: Environment; signal: AbortSignal }) {
  const { command, timeout: timeoutMs = DEFAULT_TIMEOUT_MS } = hook;
  const options = { ...where, timeoutMs, input: JSON.stringify(event), keepStdout: MAX_ANSWER_BYTES };
  const { exitCode, timedOut, output, stdout = "" } = await runProcess(["/bin/sh", "-c", command], options);
  const printed = truncateMiddle(output.trim(), 2000);

  if (timedOut) return { veto: `a hook did not answer in ${formatDuration(timeoutMs)}` };
  if (exitCode === VETO_EXIT_CODE) return { veto: printed || "a hook vetoed it" };
  if (exitCode !== 0) return { veto: `a hook failed${printed && `: ${printed}`}` };
  if (!stdout.trimStart().startsWith("{")) return {};
  return parseJsonAs(answerSchema, stdout) ?? { veto: "a hook's answer was not JSON with `args` or `output`" };
}

export const matchesTool = ({ match = "*" }: Hook, tool: string) =>
  match.split("|").some((name) => matchesWildcard(name.trim(), tool));
