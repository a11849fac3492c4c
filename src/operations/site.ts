import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { makePrivateFolder } from "../config/paths.ts";
import { openSite } from "../coordinator/site.ts";
import type { Circumstances } from "../queue/goal.ts";
import type { Project } from "../workspace/project.ts";
import { removeFolder } from "../workspace/remove.ts";
import { Repository } from "../workspace/repository.ts";
import { takeSnapshot } from "../workspace/snapshot.ts";
import type { Caller } from "./caller.ts";

export type OpenedSite = Awaited<ReturnType<typeof openSite>>;

/** Lends a site on the project as it is now, for work that this process does itself. */
export async function withSite<Result>(
  { paths, env, warn }: Caller,
  project: Project,
  circumstances: Circumstances,
  work: (opened: OpenedSite) => Promise<Result>,
): Promise<Result> {
  const snapshot = await takeSnapshot(new Repository(paths, project, env.PATH), {
    env,
    warn,
    clean: false,
    state: paths.state,
  });
  const folder = mkdtempSync(join(makePrivateFolder(join(paths.state, "scratch")), "run-"));
  try {
    return await work(await openSite({ ...circumstances, project, snapshot }, paths, folder));
  } finally {
    await removeFolder(folder);
  }
}
