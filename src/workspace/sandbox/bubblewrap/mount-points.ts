import { join } from "node:path";
import type { Repository } from "../../git/repository.ts";

/** Holds goald's own mounts inside the sandbox. The path is fixed, so that a command's output is the same in every run. */
export const MOUNT_FOLDER = "/tmp/.goal";

/** The object folders of the private repository and of the project, and where each is mounted. */
export function gitObjectMounts({ gitDir, project }: Repository): { kind: "read"; from: string; at: string }[] {
  const gitDirs = project.git ? [gitDir, project.git.folder] : [gitDir];
  return gitDirs.map((folder, index) => ({
    kind: "read",
    from: join(folder, "objects"),
    at: `${MOUNT_FOLDER}/objects-${index}`,
  }));
}
