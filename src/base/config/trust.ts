import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { writeFileAtomically } from "../atomic-file.ts";
import { digest } from "../digest.ts";
import { nextStep } from "../next-step.ts";
import { makePrivateFolder, type Paths, projectFolder } from "../paths.ts";
import { PERMISSION_MODES, type PermissionMode } from "./permission-rule.ts";
import type { SettingsFile } from "./schema.ts";

export const TRUST_STEP = nextStep("To allow it, once you have read the file", "trust");
export const INSTALL_STEP = nextStep("To let goald install them", "trust");

type GuardedSettings = Record<string, unknown>;

/**
 * These settings apply to every project, so a project's file cannot set them. The one exception is a lower `dailyCost`.
 */
export const USER_ONLY_SETTINGS = ["fleet", "retention", "keyCommands", "dailyCost", "traces", "notify", "cache"];
const SCRIPTS_KEY = "their scripts";
const NEVER_GUARDED = ["model", "copyFiles", "memory", "probeBudget", "formatter"];

/**
 * Splits a project's settings in two. `free` settings apply at once. `guarded` ones need the user's trust, because they
 * run something outside the sandbox, widen the sandbox or spend more.
 */
export function splitByTrust(
  settings: SettingsFile,
  project: string,
): { free: SettingsFile; guarded: GuardedSettings } {
  const { checks = {}, sandbox, permissions = {}, ...others } = settings;
  const entries = Object.entries(others).filter(([key]) => !USER_ONLY_SETTINGS.includes(key));
  const free: SettingsFile = Object.fromEntries(entries.filter(([key]) => NEVER_GUARDED.includes(key)));
  const guarded: GuardedSettings = Object.fromEntries(entries.filter(([key]) => !NEVER_GUARDED.includes(key)));

  if (sandbox === "require") free.sandbox = sandbox;
  else if (sandbox) guarded.sandbox = sandbox;

  const { ask = [], deny = [], mode, ...looser } = permissions;
  const isStrict = mode === "read-only" || mode === "ask";
  free.permissions = { ask, deny, ...(isStrict && { mode }) };
  if (Object.keys(looser).length || (mode && !isStrict)) guarded.permissions = { mode, ...looser };

  // Files named in permissions are edited and not run, so their content is not part of the trust.
  const scripts = hashNamedScripts(JSON.stringify({ ...guarded, permissions: undefined }), project);
  if (Object.keys(scripts).length) guarded[SCRIPTS_KEY] = scripts;

  free.checks = {};
  for (const [name, check] of Object.entries(checks)) {
    const { network, env, ...confined } = check;
    free.checks[name] = confined;
    if (network || env?.length) guarded[`checks.${name}.${network ? "network" : "env"}`] = check;
  }
  return { free, guarded };
}

/** The user's own settings, with the defaults filled in. */
type UserLimits = Pick<SettingsFile, "concurrency" | "limits" | "permissions" | "sandbox">;

/**
 * Like `splitByTrust`, but a value that is no looser than the user's own is also free. `waiting` names the settings
 * that still need trust. A section stays whole in `guarded`, because trust is recorded for whole sections.
 */
export function splitAgainstUser(projectFile: SettingsFile, user: UserLimits, project: string) {
  const { free, guarded } = splitByTrust(projectFile, project);
  const isNoHigher = (value: unknown, ceiling: unknown) => Number(value) <= Number(ceiling);

  if (projectFile.dailyCost) free.dailyCost = projectFile.dailyCost;
  if (isNoHigher(projectFile.concurrency, user.concurrency)) {
    free.concurrency = projectFile.concurrency;
    delete guarded.concurrency;
  }
  if (
    projectFile.sandbox &&
    (projectFile.sandbox === user.sandbox || (projectFile.sandbox === "auto" && user.sandbox === "off"))
  ) {
    free.sandbox = projectFile.sandbox;
    delete guarded.sandbox;
  }

  const looser: Record<string, string[]> = {};
  for (const section of ["limits", "permissions"] as const) {
    const ceilings: Record<string, unknown> = { ...user[section] };
    const rank = (mode: unknown) => PERMISSION_MODES.indexOf(mode as PermissionMode);
    const isStrict = ([key, value]: [string, unknown]) =>
      key === "mode"
        ? rank(value) <= rank(ceilings.mode)
        : typeof value === "number" && isNoHigher(value, ceilings[key]);

    const entries = Object.entries(guarded[section] ?? {}).filter(([, value]) => value !== undefined);
    free[section] = { ...free[section], ...Object.fromEntries(entries.filter(isStrict)) };
    looser[section] = entries.filter((entry) => !isStrict(entry)).map(([key]) => `${section}.${key}`);
    if (!looser[section].length) delete guarded[section];
  }
  return { free, guarded, waiting: Object.keys(guarded).flatMap((name) => looser[name] ?? name) };
}

/** Hashes the project's scripts that the settings name, so that trust ends when a hook's or server's script changes. */
function hashNamedScripts(text: string, project: string): Record<string, string> {
  const words = text.replace(/\\[nrt]/g, " ").match(/[\w@./-]{1,200}/g) ?? [];
  const paths = words.map((word) => word.replace(`${project}/`, "").replace(/^PWD\//, ""));
  const scripts = paths.filter((path) => isScript(join(project, path)));
  return Object.fromEntries(scripts.map((path) => [path, digest(readFileSync(join(project, path), "latin1"))]));
}

/** Only scripts count. If every named file did, a hook that writes to a log would end the trust at every run. */
function isScript(file: string): boolean {
  const stats = existsSync(file) ? statSync(file) : undefined;
  if (!stats?.isFile()) return false;
  return /\.(\w*sh|[cm]?[jt]s|py|rb|pl)$/.test(file) || (stats.mode & 0o111) !== 0;
}

const trustFile = (paths: Paths, project: string) => join(projectFolder(paths, project), "trust.json");

export function recordTrust(paths: Paths, project: string, guarded: GuardedSettings): void {
  makePrivateFolder(projectFolder(paths, project));
  writeFileAtomically(trustFile(paths, project), JSON.stringify(guarded), 0o600);
}

/** Whether the user has trusted exactly these values. Trust ends when a setting or script changes. */
export function isTrusted(paths: Paths, project: string, guarded: GuardedSettings): boolean {
  const trusted = readTrusted(paths, project);
  return Object.entries(guarded).every(([name, value]) => JSON.stringify(trusted[name]) === JSON.stringify(value));
}

/** The settings of a project that name programs to run outside the sandbox, as JSON. */
export interface ProjectPrograms {
  project: string;
  json: string;
}

export function describePrograms(settings: SettingsFile, project: string): ProjectPrograms | undefined {
  const programs = [settings.hooks, settings.mcpServers, settings.modules].filter(Boolean);
  return programs.length ? { project, json: JSON.stringify(programs) } : undefined;
}

/** The scripts that these settings name, and that are not as the user last trusted them. */
export function findUntrustedScripts(paths: Paths, { project, json }: ProjectPrograms): string[] {
  const trusted = new Map(Object.entries(readTrusted(paths, project)[SCRIPTS_KEY] ?? {}));
  const current = Object.entries(hashNamedScripts(json, project));
  return current.filter(([path, hash]) => trusted.get(path) !== hash).map(([path]) => path);
}

/** A missing or damaged record grants nothing. The user can trust the project again to rewrite it. */
function readTrusted(paths: Paths, project: string): GuardedSettings {
  try {
    return JSON.parse(readFileSync(trustFile(paths, project), "utf8"));
  } catch {
    return {};
  }
}

export const wasEverTrusted = (paths: Paths, project: string) => existsSync(trustFile(paths, project));

// Consent to install has a file of its own. A trust that 0.1.0 recorded did not cover installs, and a yes to an install
// does not let commands run without a sandbox.
const installConsentFile = (paths: Paths, project: string) => join(projectFolder(paths, project), "may-install");

export function recordInstallConsent(paths: Paths, project: string): void {
  makePrivateFolder(projectFolder(paths, project));
  writeFileAtomically(installConsentFile(paths, project), "", 0o600);
}

export const hasInstallConsent = (paths: Paths, project: string) => existsSync(installConsentFile(paths, project));
