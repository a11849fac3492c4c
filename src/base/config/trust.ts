import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { writeFileAtomically } from "../atomic-file.ts";
import { nextStep } from "../next-step.ts";
import { digest, makePrivateFolder, type Paths, projectFolder } from "../paths.ts";
import { PERMISSION_MODES, type PermissionMode } from "./permission-rule.ts";
import type { SettingsFile } from "./schema.ts";

export const TRUST_STEP = nextStep("To allow it, once you have read the file", "trust");

type GuardedSettings = Record<string, unknown>;

/** These serve every project, so no project's file sets them, but for a lower `dailyCost`. */
export const USER_ONLY_SETTINGS = ["fleet", "retention", "keyCommands", "dailyCost", "traces", "notify", "cache"];
const NEVER_GUARDED = ["model", "copyFiles", "memory"];

/** Parts a project's settings into what stays inside the sandbox and what runs outside it, widens it or spends more. */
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

  // A file that a permission names is one to work on, not one that runs.
  const scripts = hashNamedScripts(JSON.stringify({ ...guarded, permissions: undefined }), project);
  if (Object.keys(scripts).length) guarded["their scripts"] = scripts;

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
 * The same split, but a value that is no looser than the user's own is free too. `waiting` names the rest.
 * A section stays whole in `guarded`, since that is how `goal trust` records it.
 */
export function splitAgainstUser(own: SettingsFile, user: UserLimits, project: string) {
  const { free, guarded } = splitByTrust(own, project);
  const isNoHigher = (value: unknown, ceiling: unknown) => Number(value) <= Number(ceiling);

  if (own.dailyCost) free.dailyCost = own.dailyCost;
  if (isNoHigher(own.concurrency, user.concurrency)) {
    free.concurrency = own.concurrency;
    delete guarded.concurrency;
  }
  if (own.sandbox && (own.sandbox === user.sandbox || (own.sandbox === "auto" && user.sandbox === "off"))) {
    free.sandbox = own.sandbox;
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

/** A hook or a server is as much its script as its command line, so trust ends when either changes. */
function hashNamedScripts(text: string, project: string): Record<string, string> {
  const words = text.replace(/\\[nrt]/g, " ").match(/[\w@./-]{1,200}/g) ?? [];
  const paths = words.map((word) => word.replace(`${project}/`, "").replace(/^PWD\//, ""));
  const scripts = paths.filter((path) => isScript(join(project, path)));
  return Object.fromEntries(scripts.map((path) => [path, digest(readFileSync(join(project, path), "latin1"))]));
}

/** Not any file: a log that a hook writes to would end the trust at every run. */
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

/** Trust lasts until the setting or file changes. */
export function isTrusted(paths: Paths, project: string, guarded: GuardedSettings): boolean {
  const trusted = readTrusted(paths, project);
  return Object.entries(guarded).every(([name, value]) => JSON.stringify(trusted[name]) === JSON.stringify(value));
}

/** A record that a full disk or a power cut has left unreadable grants nothing, and `goal trust` writes it anew. */
function readTrusted(paths: Paths, project: string): GuardedSettings {
  try {
    return JSON.parse(readFileSync(trustFile(paths, project), "utf8"));
  } catch {
    return {};
  }
}

export const wasEverTrusted = (paths: Paths, project: string) => existsSync(trustFile(paths, project));
