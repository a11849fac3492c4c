import { UserError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import { findSecretsInGoalCommands } from "../../base/secrets/command.ts";
import { readProjectSecrets } from "../../coordinator/setup/project-secrets.ts";
import type { GoalConfig, GoalSpec } from "../../state/queue/goal.ts";
import { createEnvRedactor } from "../../state/trace/redact.ts";
import type { Caller } from "../caller.ts";
import { readSecrets } from "./goal-config.ts";

export const MAX_GOAL_TEXT_LENGTH = 100_000;

export function parseGoalText(given: string): string {
  if (!/[\p{L}\p{N}]/u.test(given))
    throw new UserError(
      `The goal ${given.trim() ? "has no words" : "is empty"}. Say what should be done, such as "fix type errors".`,
    );
  return parseMessage(given, "goal");
}

/** A note, an answer or a reason. Unlike a goal, it needs no words: 👍 is an answer. */
export function parseMessage(given: string, noun: string): string {
  const text = given.replace(/\r\n?/g, "\n").trim();
  if (!text) throw new UserError(`The ${noun} is empty. Write what you want to say.`);
  if (text.length > MAX_GOAL_TEXT_LENGTH) {
    throw new UserError(
      `The ${noun} is longer than the limit of 100,000 characters. Put the detail in a file of the project, and name that file.`,
    );
  }
  return text;
}

/** Masks any key that was pasted into the user's text, because that text is stored and sent to a model. */
export function maskKeys(
  paths: Paths,
  caller: Caller,
  spec: GoalConfig & Partial<Pick<GoalSpec, "project" | "request">>,
  text: string,
): string {
  const { project, request, settings } = spec;
  const others =
    project && request
      ? [...readProjectSecrets(project.root), ...findSecretsInGoalCommands({ request, settings })]
      : [];
  const masked = createEnvRedactor(readSecrets(paths, caller, spec), others)(text);
  if (masked !== text) caller.warn("The text holds a key, which was masked.");
  return masked;
}
