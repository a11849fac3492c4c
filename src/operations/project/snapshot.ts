import type { Paths } from "../../base/paths.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { type Snapshot, takeSnapshot } from "../../workspace/snapshot/snapshot.ts";
import type { Caller } from "../caller.ts";

/** Snapshots the project's working tree as it is now, with the caller's git settings. */
export function snapshotProject(
  paths: Paths,
  { env, warn }: Caller,
  repository: Repository,
  options: { clean?: boolean; also?: string[] } = {},
): Promise<Snapshot> {
  return takeSnapshot(repository, { env, warn, state: paths.state, ...options });
}
