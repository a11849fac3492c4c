import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { digest } from "../digest.ts";
import type { Warn } from "../next-step.ts";
import type { Paths } from "../paths.ts";
import { buildId, readStartupCache, writeStartupCache } from "../startup-cache.ts";
import { readTextFile } from "../text-file.ts";
import { refuseMisnamedSettings } from "./misnamed-files.ts";
import type { SettingsFile } from "./schema.ts";
import { checkRestriction, checkToolName } from "./tool-names.ts";
import {
  describePrograms,
  isTrusted,
  type ProjectPrograms,
  splitAgainstUser,
  TRUST_STEP,
  USER_ONLY_SETTINGS,
} from "./trust.ts";

export type Limits = Required<NonNullable<SettingsFile["limits"]>>;
export type Permissions = Required<NonNullable<SettingsFile["permissions"]>>;
type MemorySettings = Required<NonNullable<SettingsFile["memory"]>>;
export type CacheSettings = Required<NonNullable<SettingsFile["cache"]>>;
type Hooks = Required<NonNullable<SettingsFile["hooks"]>>;
export type Hook = Hooks["beforeTool"][number];
export type OutsideAgent = NonNullable<SettingsFile["agents"]>[string];
export type NotifyTarget = NonNullable<SettingsFile["notify"]>[number];
export type McpServer = NonNullable<SettingsFile["mcpServers"]>[string] & {
  /** The working directory of a server that a project defines. */
  folder?: string;
};

export type Settings = SettingsFile &
  Required<
    Pick<
      SettingsFile,
      | "concurrency"
      | "dailyCost"
      | "modules"
      | "retention"
      | "fallbackModels"
      | "models"
      | "providers"
      | "checks"
      | "copyFiles"
      | "sandbox"
    >
  > & {
    limits: Limits;
    permissions: Permissions;
    hooks: Hooks;
    memory: MemorySettings;
    cache: CacheSettings;
    /** Lets a queued goal check that the scripts of these programs are still trusted. */
    projectPrograms?: ProjectPrograms;
  };

const DEFAULTS: Settings = {
  concurrency: 2,
  retention: 30 * 86_400_000,
  fallbackModels: [],
  models: {},
  providers: {},
  limits: { attempts: 3, maxSteps: 200, maxToolCalls: 1000, maxTokens: 5_000_000, maxCost: 5, timeout: 3_600_000 },
  dailyCost: 25,
  permissions: {
    mode: "default",
    allow: [],
    ask: [],
    deny: [],
    hosts: [],
    privateHosts: [],
    approvalLifetime: 3 * 86_400_000,
  },
  hooks: { beforeTool: [], afterTool: [], goalStart: [], goalEnd: [] },
  checks: {},
  modules: [],
  copyFiles: [],
  sandbox: "auto",
  memory: { holdout: 0.1, tokens: 800, limit: 2000 },
  cache: { lifetime: 30 * 86_400_000, megabytes: 200 },
};

export const projectSettingsFile = (project: string) => join(project, ".goal/config.yaml");

/**
 * The settings that this process last read from each file. Without this, a daemon from another build would overwrite
 * the startup cache of commands every time it wakes.
 */
const lastRead = new Map<string, { text: string; json: string }>();

export async function readSettings({ state }: Paths, file: string): Promise<SettingsFile> {
  refuseMisnamedSettings(file);
  if (!existsSync(file)) return {};

  const text = readTextFile(file);
  const last = lastRead.get(file);
  const json = last?.text === text ? last.json : await settingsAsJson(state, file, text);
  lastRead.set(file, { text, json });
  return JSON.parse(json);
}

/** Parses settings through the startup cache, because loading the parser takes longer than most commands do. */
async function settingsAsJson(state: string, file: string, text: string): Promise<string> {
  const name = `${digest(file)}.settings`;
  const version = digest(`${buildId} ${text}`);
  const kept = buildId && readStartupCache(state, name, version);
  if (kept) return String(kept);

  const json = JSON.stringify((await import("./schema.ts")).parseSettings(text, file));
  if (buildId) writeStartupCache(state, name, version, () => Buffer.from(json));
  return json;
}

export async function loadUserSettings(paths: Paths): Promise<Settings> {
  return mergeSettings(DEFAULTS, await readSettings(paths, paths.settings), dirname(paths.settings));
}

/**
 * Merges the project's settings over the user's. Settings that need trust are skipped with a warning until they have
 * it.
 */
export async function loadProjectSettings(paths: Paths, project: string, warn: Warn): Promise<Settings> {
  const user = await loadUserSettings(paths);
  const given = await readSettings(paths, projectSettingsFile(project));
  const hasModules = user.modules.length > 0 || Boolean(given.modules?.length);
  checkToolNames(user, paths.settings, hasModules, warn);
  checkToolNames(given, ".goal/config.yaml", hasModules, warn);

  // A project may lower the user's daily budget, but never raise it.
  const isUserOnly = (key: string) =>
    USER_ONLY_SETTINGS.includes(key) && !(key === "dailyCost" && (given.dailyCost ?? 0) <= user.dailyCost);
  const projectFile: SettingsFile = Object.fromEntries(Object.entries(given).filter(([key]) => !isUserOnly(key)));

  const findNameClashes = (key: "agents" | "mcpServers") =>
    Object.keys(projectFile[key] ?? {}).flatMap((name) =>
      Object.hasOwn(user[key] ?? {}, name) ? `${key}.${name}` : [],
    );
  const misplaced = [
    ...Object.keys(given).filter(isUserOnly),
    ...findNameClashes("agents"),
    ...findNameClashes("mcpServers"),
  ];
  if (misplaced.length)
    warn(`Skipped ${misplaced.join(", ")} in .goal/config.yaml, as only ${paths.settings} can set that.`);

  // A project can set `ask` without trust, so `ask` must not replace the user's stricter mode.
  if (user.permissions.mode === "read-only" && projectFile.permissions?.mode === "ask")
    projectFile.permissions.mode = "read-only";

  const { free, guarded, waiting } = splitAgainstUser(projectFile, user, project);
  if (!waiting.length || isTrusted(paths, project, guarded))
    return {
      ...mergeSettings(user, projectFile, project),
      mcpServers: mergeMcpServers(user, projectFile, project),
      projectPrograms: describePrograms(projectFile, project),
    };

  warn(`Skipped ${waiting.join(", ")} in .goal/config.yaml.`, [TRUST_STEP]);
  return mergeSettings(user, free, project);
}

function checkToolNames(settings: SettingsFile, file: string, hasModules: boolean, warn: Warn): void {
  for (const list of ["deny", "ask", "allow"] as const) {
    const where = `${file}: permissions.${list}`;
    for (const rule of settings.permissions?.[list] ?? []) {
      checkToolName(rule.tool, where, hasModules, warn);
      if (list !== "allow") checkRestriction(rule, where, warn);
    }
  }
  for (const event of ["beforeTool", "afterTool"] as const) {
    for (const tool of settings.hooks?.[event]?.flatMap(({ match }) => match?.split("|") ?? []) ?? [])
      checkToolName(tool.trim(), `${file}: hooks.${event}.match`, hasModules, warn);
  }
}

/**
 * If both define a server of one name, the user's wins, because the user's permission rules were written for that one.
 */
function mergeMcpServers(user: Settings, projectFile: SettingsFile, folder: string): Record<string, McpServer> {
  const added = Object.entries(projectFile.mcpServers ?? {}).map(([name, server]) => [name, { ...server, folder }]);
  return { ...Object.fromEntries(added), ...user.mcpServers };
}

/** Relative module paths in `overrides` are resolved against `folder`. */
function mergeSettings(base: Settings, overrides: SettingsFile, folder: string): Settings {
  return {
    ...base,
    ...overrides,
    models: { ...base.models, ...overrides.models },
    providers: { ...base.providers, ...overrides.providers },
    limits: { ...base.limits, ...overrides.limits },
    memory: { ...base.memory, ...overrides.memory },
    checks: { ...base.checks, ...overrides.checks },
    cache: { ...base.cache, ...overrides.cache },
    // The user's agents win, so that a project cannot put another program behind one of their names.
    agents: { ...overrides.agents, ...base.agents },
    permissions: mergeSection(base.permissions, overrides.permissions),
    modules: [...base.modules, ...(overrides.modules ?? []).map((path) => resolve(folder, path))],
    hooks: mergeSection(base.hooks, overrides.hooks),
    readable: [...(base.readable ?? []), ...(overrides.readable ?? [])],
  };
}

/** Lists are concatenated, so that a project cannot drop one of the user's rules or hooks. */
function mergeSection<Section extends object>(base: Section, overrides: Partial<Section> = {}): Section {
  const entries = Object.entries(overrides).map(([key, value]) => {
    const earlier = base[key as keyof Section];
    return [key, Array.isArray(earlier) ? earlier.concat(value) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}
