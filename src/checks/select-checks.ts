import { OTHER_CHECKS } from "../base/config/schema.ts";
import type { Settings } from "../base/config/settings.ts";
import { parseAim } from "./aim.ts";
import { CHECK_KINDS, type Check, type CheckKind } from "./check.ts";
import { linkChecks, withPossibleBuilds } from "./check-dependencies.ts";
import type { DetectedCheck, ProjectFiles } from "./ecosystem.ts";
import { chooseChecks, expandCommand } from "./ecosystems/detect.ts";
import { findReaders } from "./ecosystems/index.ts";

const DEFAULT_TIMEOUT_MS = 10 * 60_000;

/** The project's own checks: the detected ones, which the settings add to, adjust or drop by name. */
export async function listProjectChecks(project: ProjectFiles, configured: Settings["checks"]): Promise<Check[]> {
  const detected = await detectChecks(project);
  const names = new Set([...detected.map(({ name }) => name), ...Object.keys(configured)]);

  const checks: Check[] = [];
  for (const name of names) {
    const known = detected.find((check) => check.name === name);
    const {
      command = known?.command,
      timeout = DEFAULT_TIMEOUT_MS,
      network = false,
      env = [],
      report,
      related,
    } = configured[name] ?? configured[OTHER_CHECKS] ?? {};
    if (!command || command === "off") continue;
    // A detected command that the settings list under another name runs once, with the options given there.
    if (!(name in configured) && Object.values(configured).some((entry) => entry.command === command)) continue;

    const kind = (known ?? detected.find((check) => check.command === command))?.kind ?? guessKindFromName(name);
    const check = await createCheck(name, command, project, kind);
    if (known?.isOnRequest && !(name in configured)) check.isOnRequest = true;
    checks.push({
      ...check,
      timeoutMs: timeout,
      network,
      env,
      ...(report?.length && { report }),
      ...(related && { runsRelated: true }),
    });
  }
  checks.sort((a, b) => CHECK_KINDS.indexOf(a.kind) - CHECK_KINDS.indexOf(b.kind));
  return linkChecks(checks, ({ name }) => configured[name]?.dependsOn);
}

interface GoalChecks {
  checks: Check[];
  /** Kinds that the goal's text aims at and that the project has no check for. */
  missingKinds: CheckKind[];
}

/** Gives each of the project's checks its role in one goal, and adds those that the goal names as commands. */
export async function selectGoalChecks(
  goal: { text: string; until: string[]; check: string[]; watch?: string[] },
  projectChecks: Check[],
  project: ProjectFiles,
): Promise<GoalChecks> {
  const aim = (!goal.until.length && parseAim(goal.text, project.paths)) || { kinds: [], scope: [] };
  const kinds = aim.kinds.map((kind) =>
    projectChecks.some((check) => check.kind === kind) ? kind : substituteKind(kind, projectChecks),
  );
  const checks = projectChecks.flatMap((check): Check | [] => {
    if (kinds.includes(check.kind)) return { ...check, role: "until", scope: aim.scope };
    return check.isOnRequest ? [] : { ...check };
  });

  const given = [
    ...goal.until.map((command) => [command, "until"] as const),
    ...goal.check.map((command) => [command, "required"] as const),
    ...(goal.watch ?? []).map((command) => [command, "watched"] as const),
  ];
  for (const [command, role] of given) {
    const same = checks.findLast((check) => check.command === command);
    if (same?.role === "watched") same.role = role;
    // A check that the text narrows to some paths would not hold the rest of the project to `--check`.
    if (same?.scope.length && role === "required")
      checks.push({ ...same, name: uniqueName("check", checks), role, scope: [], adHoc: true });
    if (same) continue;

    const name = uniqueName(role === "until" ? role : "check", checks);
    checks.push(
      withPossibleBuilds({ ...(await createCheck(name, command, project)), role, adHoc: true }, projectChecks),
    );
  }
  return { checks, missingKinds: kinds.filter((kind) => !projectChecks.some((check) => check.kind === kind)) };
}

/** The check that prints a goal's number. If the project has a check with the same command, its options apply. */
export async function createMeasuringCheck(command: string, checks: Check[], project: ProjectFiles): Promise<Check> {
  const check =
    checks.find((each) => each.command === command) ??
    withPossibleBuilds(await createCheck("metric", command, project), checks);
  return { ...check, name: "metric", kind: "other", role: "watched", adHoc: true, isMeasurement: true };
}

/** In a compiled language, "type errors" and "build errors" mean the same, so either check can stand for the other. */
function substituteKind(kind: CheckKind, projectChecks: Check[]): CheckKind {
  if (kind !== "typecheck" && kind !== "build") return kind;

  const other = kind === "typecheck" ? "build" : "typecheck";
  const compiles = (check: Check) =>
    findReaders(check.expanded).some((reader) => ["typecheck", "build"].includes(reader.kind));
  return projectChecks.some((check) => check.kind === other && compiles(check)) ? other : kind;
}

async function detectChecks(project: ProjectFiles): Promise<DetectedCheck[]> {
  const checks: DetectedCheck[] = [];
  for (const { ecosystem, check } of await chooseChecks(project)) {
    const isTaken = checks.some(({ name }) => name === check.name);
    checks.push({ ...check, name: uniqueName(isTaken ? `${ecosystem}-${check.name}` : check.name, checks) });
  }
  return checks;
}

async function createCheck(name: string, command: string, project: ProjectFiles, kind?: CheckKind): Promise<Check> {
  const expanded = await expandCommand(command, project);
  const fromTools = findReaders(expanded).at(-1)?.kind ?? "other";
  return {
    name,
    kind: kind ?? fromTools,
    command,
    expanded,
    role: "watched",
    adHoc: false,
    scope: [],
    timeoutMs: DEFAULT_TIMEOUT_MS,
    network: false,
    env: [],
  };
}

function guessKindFromName(name: string): CheckKind | undefined {
  if (/^(types?|type-?check|tsc)\b/i.test(name)) return "typecheck";
  return CHECK_KINDS.find((kind) => name.toLowerCase().startsWith(kind));
}

function uniqueName(stem: string, checks: { name: string }[]): string {
  let name = stem;
  for (let copy = 2; checks.some((check) => check.name === name); copy++) name = `${stem}-${copy}`;
  return name;
}
