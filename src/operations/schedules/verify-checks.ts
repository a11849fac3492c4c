import { getMustPassChecks } from "../../attempt/spec.ts";
import { loadUserSettings } from "../../base/config/settings.ts";
import { UserError } from "../../base/errors.ts";
import { parseAim } from "../../checks/aim.ts";
import { Halt, setupProblem } from "../../state/queue/ending.ts";
import type { GoalConfig } from "../../state/queue/goal.ts";
import type { ScheduleTemplate } from "../../state/schedules/records.ts";
import { Repository } from "../../workspace/git/repository.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { awaitsInstallConsent } from "../project/install-consent.ts";
import { withCheckContext } from "../project/local-checks.ts";
import { findScheduleStart } from "./start.ts";

/** A check that does not exist fails at once, so one that is still running after this time exists. */
const MAX_WAIT_MS = 8000;

/** Starts the checks that a schedule's goal has to make pass, and refuses the schedule if one of them cannot run. */
export async function verifyScheduleChecks(
  app: App,
  caller: Caller,
  template: ScheduleTemplate,
  config: GoalConfig,
): Promise<void> {
  const { request, project } = template;
  const text = template.issues ? "" : template.text;
  // A fleet's workers have tools that this machine may lack.
  if (template.improve || (await loadUserSettings(app.paths)).fleet) return;

  const { snapshot } = await findScheduleStart(app.paths, caller, template);
  const files = await new Repository(app.paths, project, caller.env.PATH).entries(snapshot.commit);
  const paths = files.map(({ path }) => path);
  if (!request.until.length && !request.check.length && !parseAim(text, paths)) return;

  const timeout = AbortSignal.timeout(MAX_WAIT_MS);
  const hurried = { ...caller, signal: AbortSignal.any([caller.signal, timeout]) };
  try {
    await withCheckContext(app, hurried, { ...config, project, snapshot, request, text }, async (context) => {
      for (const check of getMustPassChecks(context)) {
        const problem = await context.diagnose(check, await context.ports.check(check, context.start));
        if (problem) throw setupProblem(problem);
      }
    });
  } catch (error) {
    if (timeout.aborted) return;
    if (!(error instanceof Halt)) throw error;
    if (awaitsInstallConsent({ ...error.ending, nextSteps: error.nextSteps }))
      return caller.warn(error.message, error.nextSteps);

    const scope = template.branch ? ` A schedule sees only what is committed on ${template.branch}.` : "";
    throw new UserError(`Every run of this schedule would stop. ${error.message}${scope}`, error.nextSteps);
  }
}
