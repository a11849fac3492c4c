import { NotFoundError } from "../base/errors.ts";
import type { Warn } from "../base/next-step.ts";
import { findPaths, type Paths } from "../base/paths.ts";
import type { Goal } from "../state/queue/goal.ts";
import { findGoal } from "../state/queue/read.ts";
import { openStore, type Store } from "../state/store/store.ts";
import type { Event } from "../state/trace/event.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { type Snapshot, takeSnapshot } from "../workspace/snapshot/snapshot.ts";

/** Whoever asks for an operation: where they stand, their environment, and how to reach them. */
export interface Caller {
  folder: string;
  env: NodeJS.ProcessEnv;
  /** `env` is that of a long-running server, and not of the user's shell. Work that exists already keeps its own. */
  isServer?: boolean;
  paths: Paths;
  /** Opened at first use. */
  readonly store: Store;
  warn: Warn;
  /** Fires when they give up. */
  signal: AbortSignal;
  /** Shown the progress of work that the operation does itself. */
  watch?(event: Event): void;
  /** Asks a yes-or-no question. Absent when nobody is there to answer. */
  confirm?(question: string): Promise<boolean>;
  /** Tries to run a daemon in their own process, where a lasting one would be started. */
  hostDaemon?(): Promise<void>;
}

export function createCaller(who: Omit<Caller, "paths" | "store">): Caller {
  const paths = findPaths(who.env);
  let store: Store | undefined;
  return {
    ...who,
    paths,
    get store() {
      store ??= openStore(paths.state);
      return store;
    },
  };
}

/** 0, which nothing has, for text that is no id. */
export const parseId = (id: string | number) => Number(/^#?(\d{1,15})$/.exec(String(id).trim())?.[1] ?? 0);

export function requireGoal({ store }: Caller, id: string | number): Goal {
  const goal = findGoal(store, parseId(id));
  if (!goal) throw new NotFoundError(`There is no goal ${id}. See the ids with: goal list`);
  return goal;
}

export function snapshotProject(
  { env, warn, paths }: Caller,
  repository: Repository,
  options: { clean?: boolean; also?: string[] } = {},
): Promise<Snapshot> {
  return takeSnapshot(repository, { env, warn, state: paths.state, ...options });
}
