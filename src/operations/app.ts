import { findPaths, type Paths } from "../base/paths.ts";
import { openStore, type Store } from "../state/store/store.ts";

/** One installation of goald: where its files are, and its database. Every request to a process shares it. */
export interface App {
  paths: Paths;
  /** Opened on first use, so that commands such as `restore` work while the database is damaged. */
  readonly store: Store;
}

export function createApp(env: NodeJS.ProcessEnv): App {
  const paths = findPaths(env);
  let store: Store | undefined;
  return {
    paths,
    get store() {
      store ??= openStore(paths.state);
      return store;
    },
  };
}
