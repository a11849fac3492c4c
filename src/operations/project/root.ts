import { existsSync } from "node:fs";
import { listKnownProjects } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";
import { findProject } from "../../workspace/git/project.ts";
import type { Caller } from "../caller.ts";

/** The path under which the records of the caller's project are stored. They stay readable after the project has moved. */
export async function findProjectRoot(store: Store, { folder, env, isServer }: Caller): Promise<string> {
  // A request names a project by its stored path. A shell's folder may have become part of a larger repository since.
  const isStored = (isServer || !existsSync(folder)) && listKnownProjects(store).includes(folder);
  return isStored ? folder : (await findProject(folder, env)).root;
}
