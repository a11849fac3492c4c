import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  type Environment,
  listSecretNames,
  secretVariables,
  toolchainVariables,
} from "../../base/config/environment.ts";
import { loadUserSettings } from "../../base/config/settings.ts";
import { withEnvFile, withKeyCommands } from "../../base/config/stored-keys.ts";
import { makePrivateFolder, type Paths, scratchFolder } from "../../base/paths.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import { type CheckContext, createCheckContext } from "../../coordinator/setup/check-context.ts";
import type { DependencyGate } from "../../coordinator/setup/dependency-gate.ts";
import type { Store } from "../../state/store/store.ts";
import { createExtensibleRedactor } from "../../state/trace/redact.ts";
import { Repository } from "../../workspace/git/repository.ts";
import { getCallingConnection } from "./connection.ts";
import type { SetupMethods } from "./ports.ts";
import { deserializeError, serializeError } from "./protocol.ts";
import type { GoalBriefing } from "./worker-methods.ts";

/** A worker's own state folder, environment and database. */
export interface WorkerMachine {
  paths: Paths;
  env: NodeJS.ProcessEnv;
  readonly store: Store;
  /** Fires when the worker must stop immediately. */
  signal: AbortSignal;
}

export type GoalSetup = ReturnType<typeof createExtensibleRedactor> & { context: CheckContext; secrets: Environment };

interface SetupEntry {
  prepared: Promise<GoalSetup>;
  folder: string;
  controller: AbortController;
  users: number;
  idle?: NodeJS.Timeout;
}

const IDLE_MS = 2 * 60_000;
const MAX_IDLE_SETUPS = 8;
const MAX_KNOWN_TREES = 5;

/** A set-up outlives the task that created it, so it reaches the daemon through the task that is using it. */
const toDaemon = getCallingConnection<SetupMethods>;

const dependencyGate: DependencyGate = {
  decide: async (added, command) => (await toDaemon()?.call("decideDependencies", added, command)) ?? "skip",
  // The daemon has the goal's log, and explains undeclared packages itself.
  listInstalledByCommands: () => [],
};

/**
 * A worker's copies of projects, and the goals that it has set up. A set-up is kept for a while, so that the goal's
 * next task finds its dependencies installed.
 */
export class GoalSetups {
  private readonly entries = new Map<string, SetupEntry>();
  private readonly machine: WorkerMachine;
  private readonly folder: string;

  constructor(machine: WorkerMachine, workerId: string) {
    this.machine = machine;
    this.folder = join(scratchFolder(machine.paths), `worker-${workerId}`);
  }

  openRepository(project: string): Repository {
    const { paths, env } = this.machine;
    const root = makePrivateFolder(join(paths.state, "fleet", project.replace(/\W/g, "")));
    return new Repository(paths, { root, git: null }, env.PATH);
  }

  /** Lists the starting trees of the project's latest goals. The daemon does not need to send these again. */
  listKnownTrees(repository: Repository): string[] {
    const file = join(repository.folder, "trees");
    return (existsSync(file) && readFileSync(file, "utf8").match(/\w{40}/g)) || [];
  }

  /** Returns a goal's set-up, creating it if needed, and keeps it at least until `signal` fires. */
  use(repository: Repository, briefing: GoalBriefing, signal: AbortSignal) {
    const { key } = briefing;
    const entry = this.entries.get(key) ?? this.open(repository, briefing);
    this.entries.set(key, entry);
    entry.users++;
    clearTimeout(entry.idle);

    let isReady = false;
    const release = () => {
      if (--entry.users) return;
      entry.idle = setTimeout(() => this.remove(key), isReady ? IDLE_MS : 0);
      const idle = [...this.entries].filter(([, { users }]) => !users);
      for (const [oldest] of idle.slice(0, -MAX_IDLE_SETUPS)) this.remove(oldest);
    };
    if (signal.aborted) release();
    else signal.addEventListener("abort", release);

    return entry.prepared.then((prepared) => {
      isReady = true;
      return prepared;
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.entries.keys()].map((key) => this.remove(key)));
    await removeFolder(this.folder);
  }

  private addKnownTree(repository: Repository, start: string): void {
    const trees = [...this.listKnownTrees(repository).filter((tree) => tree !== start), start];
    writeFileSync(join(repository.folder, "trees"), trees.slice(-MAX_KNOWN_TREES).join("\n"));
  }

  private open(repository: Repository, briefing: GoalBriefing): SetupEntry {
    const controller = new AbortController();
    const folder = join(this.folder, briefing.key.replace(/[^\w-]/g, ""));
    const prepared = this.prepare(repository, briefing, folder, controller.signal);
    return { controller, folder, users: 0, prepared };
  }

  private async remove(key: string): Promise<void> {
    const entry = this.entries.get(key);
    if (!entry) return;
    this.entries.delete(key);
    clearTimeout(entry.idle);
    entry.controller.abort();
    await entry.prepared.catch(() => {});
    await removeFolder(entry.folder).catch(() => {});
  }

  private async prepare(
    repository: Repository,
    { start, text, request, key: owner, isChained, ...briefing }: GoalBriefing,
    folder: string,
    signal: AbortSignal,
  ): Promise<GoalSetup> {
    const { paths, store } = this.machine;
    const env = withEnvFile(paths, this.machine.env);
    const own = await loadUserSettings(paths);
    this.addKnownTree(repository, start);

    // The worker's own settings choose the sandbox, unless the goal requires one.
    const sandbox: typeof own.sandbox = briefing.settings.sandbox === "require" ? "require" : own.sandbox;
    const settings = { ...own, ...briefing.settings, sandbox, copyFiles: [] };
    const needs = { model: null, fallbackModels: [], otherModels: [], settings };
    const secrets = await withKeyCommands(paths, secretVariables(env, needs), listSecretNames(needs), env);
    const { redact, addSecrets } = createExtensibleRedactor(secrets);

    const commit = await repository.commit(start, null, "Start\n");
    const snapshot = { commit, head: null, branch: null, hasUncommitted: false };
    const { project } = repository;
    const spec = {
      project,
      snapshot,
      settings,
      text,
      request,
      env: toolchainVariables(env),
      isChained,
      mayInstall: briefing.mayInstall,
      mayRunUnconfined: false,
    };
    const signals = { start: signal, change: signal };
    try {
      const context = await createCheckContext(spec, {
        paths,
        store,
        secrets,
        folder,
        owner,
        record: (event) => toDaemon()?.notify("record", redact(event)),
        dependencyGate,
        redact,
        addSecrets,
        signals,
        write: store.write,
        mayReuseBaseline: false,
      });
      return { context, redact, addSecrets, secrets };
    } catch (error) {
      throw deserializeError(redact(serializeError(error)));
    }
  }
}
