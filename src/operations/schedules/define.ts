// Adds and edits schedules.
import { existsSync } from "node:fs";
import { pickVariables, remoteVariables } from "../../base/config/environment.ts";
import { UserError, WrongStateError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { parseChoice, parseCount } from "../../base/parse-units.ts";
import type { Paths } from "../../base/paths.ts";
import { didYouMean } from "../../base/suggest.ts";
import type { GoalConfig } from "../../state/queue/goal.ts";
import { nextSlots, parseTiming } from "../../state/schedules/cron.ts";
import * as records from "../../state/schedules/records.ts";
import { REDACTED } from "../../state/trace/redact.ts";
import { currentBranch, findProject, type Project } from "../../workspace/git/project.ts";
import { listRemotes } from "../../workspace/git/remote.ts";
import { serviceFile } from "../admin/service.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { queueWithKeys } from "../daemon-client/handover.ts";
import { loadGoalConfig } from "../goals/goal-config.ts";
import { type GoalOptions, parseFlag, parseText } from "../goals/options.ts";
import { createRequest, updateRequest } from "../goals/request.ts";
import { submitterVariables } from "../goals/submitter.ts";
import { maskKeys, parseGoalText } from "../goals/text.ts";
import { loadConfirmedConfig } from "../project/sandbox-consent.ts";
import { areReadOnly } from "../project/teams.ts";
import { asScheduleCreator } from "./fire.ts";
import { requireSchedule, type ScheduleView, toScheduleView } from "./read.ts";

export interface NewSchedule {
  expression: string;
  tz?: string;
  missed?: string;
  text: string;
  options: GoalOptions;
  file?: string;
  improve?: records.ScheduledImprove;
  /** The label of the issues to queue. */
  issues?: string;
  maxOpen?: string;
}

const DEFAULT_MAX_OPEN = 3;
const UNSETTABLE = [
  "until",
  "check",
  "run",
  "executor",
  "model",
  "attempts",
  "max-steps",
  "max-tool-calls",
  "max-tokens",
  "max-cost",
  "timeout",
];

/** Options that are present but undefined, so that they replace the stored ones. */
function parseUnset(names: string[]): GoalOptions {
  const known = names.map((name) => parseFlag("unset", name, (given) => parseChoice(given, UNSETTABLE)) ?? "");
  return Object.fromEntries(known.map((name) => [name.replace(/-(.)/g, (_, first) => first.toUpperCase()), undefined]));
}

const parseMissed = (missed: string | undefined) =>
  parseFlag("missed", missed, (given) => parseChoice(given, ["once", "skip"]));

function parseIssues(
  { issues, maxOpen }: Pick<NewSchedule, "issues" | "maxOpen">,
  stored?: records.ScheduleTemplate["issues"],
) {
  const label = parseFlag("issues", issues, parseText) ?? stored?.label;
  if (!label && maxOpen) throw new UserError("--max-open limits --issues. Add that option too.");
  return label
    ? { label, maxOpen: parseFlag("maxOpen", maxOpen, parseCount) ?? stored?.maxOpen ?? DEFAULT_MAX_OPEN }
    : undefined;
}

/** Refuses a schedule whose runs could never work. */
async function verifyTemplate(
  app: App,
  caller: Caller,
  template: records.ScheduleTemplate,
  config: GoalConfig,
): Promise<void> {
  const { request, project, branch, issues } = template;
  if (request.pr) await listRemotes(project, caller.env);
  if (issues) {
    const github = await (await import("../github/issues.ts")).openProjectOnGitHub(app, caller, project, branch);
    const labels = (await github.list<{ name: string }>("labels")).map(({ name }) => name.toLowerCase());
    if (!labels.includes(issues.label.toLowerCase()))
      throw new UserError(
        `--issues: ${github.repository.name} has no label "${issues.label}". ${didYouMean(issues.label, labels)}`,
      );
  }
  await (await import("./verify-checks.ts")).verifyScheduleChecks(app, caller, template, config);
}

export async function addSchedule(
  app: App,
  caller: Caller,
  { text: given, options, file, improve, ...when }: NewSchedule,
): Promise<ScheduleView> {
  const timing = parseTiming(when.expression, when.tz);
  const missed = parseMissed(when.missed) ?? "once";
  const issues = parseIssues(when);
  const text = issues && !given.trim() ? "" : parseGoalText(given);
  if (options.key || options.after)
    throw new UserError(
      "`key` and `after` name one goal, so a schedule cannot have them. Take them out of the goal file.",
    );

  const project = await findProject(caller.folder, caller.env);
  const branch = improve ? null : await requireCurrentBranch(caller, project);
  const request = createRequest(options);
  const config = await loadConfirmedConfig(app.paths, caller, project.root, request);
  const template = {
    text: maskKeys(app.paths, caller, { ...config, project, request }, text),
    priority: options.priority ?? 0,
    request,
    isReadOnly: await areReadOnly(config.teams, request.team ? [request.team] : []),
    project,
    branch,
    improve,
    issues,
    ...captureShell(caller, config),
  };
  await verifyTemplate(app, caller, template, config);

  const id = await queueWithKeys(app.paths, caller, config, () => {
    const [nextAt = null] = nextSlots(timing, Date.now(), 1);
    return records.saveSchedule(app.store, {
      ...timing,
      missed,
      nextAt,
      project: project.root,
      file: file ?? null,
      template,
    });
  });
  return toScheduleView(requireSchedule(app.store, id));
}

/** Changes the parts of a schedule that are given. It keeps its history, its branch and whether it is paused. */
export async function editSchedule(
  app: App,
  caller: Caller,
  id: string,
  changes: Partial<Omit<NewSchedule, "file" | "improve">> & { unset?: string[] },
): Promise<ScheduleView> {
  const { paths, store } = app;
  const schedule = requireSchedule(store, id);
  const { project, file, template: stored } = schedule;
  const { options: set, unset = [], ...others } = changes;
  const options = { ...parseUnset(unset), ...set };
  const changesModel = "model" in options;
  if (file)
    throw new WrongStateError(`Schedule ${schedule.id} comes from ${file}. Edit that file.`, [
      nextStep("Then", "trust"),
      nextStep("And", "syncSchedules"),
    ]);

  const changesGoal = [...Object.keys(options), others.text, others.issues, others.maxOpen].some(
    (value) => value !== undefined,
  );
  if (!changesGoal && !Object.values(others).some(Boolean))
    throw new UserError('Say what to change, such as --expression "0 4 * * *", --text "fix lint" or --max-cost 2.');
  if (changesGoal && stored.improve)
    throw new UserError(`Schedule ${schedule.id} runs \`improve\`, so only its times can change.`);

  if ([options.run, ...(options.until ?? [])].some((command) => command?.includes(REDACTED)))
    throw new UserError(`The command holds ${REDACTED}, which only stands for a password. Write the password again.`);

  const timing = parseTiming(changes.expression ?? schedule.expression, changes.tz ?? schedule.timezone);
  const missed = parseMissed(changes.missed) ?? schedule.missed;
  const request = updateRequest(stored.request, options);
  // A new model needs this shell's address and key. Otherwise the schedule keeps its own.
  const shell = changesModel ? caller : asScheduleCreator(caller, schedule, remoteVariables(caller.env));
  const config = await loadGoalConfig(paths, shell, project, request);
  const issues = parseIssues(changes, stored.issues);
  const given = changes.text ?? stored.text;
  const template = {
    ...stored,
    text:
      issues && !given.trim()
        ? ""
        : maskKeys(paths, caller, { ...config, project: stored.project, request }, parseGoalText(given)),
    priority: options.priority ?? stored.priority,
    request,
    issues,
    ...(options.team && { isReadOnly: await areReadOnly(config.teams, [options.team]) }),
    ...(changesModel && captureShell(caller, config)),
  };
  if (changesGoal) await verifyTemplate(app, shell, template, config);

  const [nextAt = null] = nextSlots(timing, Date.now(), 1);
  const save = () => records.updateSchedule(store, { ...schedule, ...timing, missed, nextAt, template });
  await queueWithKeys(paths, caller, { ...config, handover: template.handover }, save, { keep: !changesModel });
  return toScheduleView(requireSchedule(store, id));
}

export function warnAboutReboots(paths: Paths, { env, warn }: Caller): void {
  if (!existsSync(serviceFile(paths, env)))
    warn("Nothing will start the daemon after a reboot, so runs would be missed.", [
      nextStep("To start it at login", "installDaemon"),
    ]);
}

async function requireCurrentBranch({ env }: Caller, project: Project): Promise<string | null> {
  if (!project.git) return null;

  const branch = await currentBranch(project, env);
  if (!branch)
    throw new UserError("A schedule works from the tip of a branch, and HEAD is on none. Switch to one first.");
  return branch;
}

/** The environment that a schedule saves. It pins the model, because the key that selected a default is not saved. */
export const captureShell = ({ env }: Caller, config: GoalConfig) => ({
  // Variables from the env file are left out, so that each run reads that file again.
  env: pickVariables(submitterVariables(config), (name) => name === "GOAL_MODEL" || Boolean(env[name])),
  handover: config.handover,
});
