import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** Maps each file of a checkout, .git included, to its hash. It skips git's objects and the branches of goals. */
export function fingerprint(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name).slice(folder.length))
    .filter((path) => !/^\/\.git\/(objects|(logs\/)?refs\/heads\/goal)\//.test(path));
  return Object.fromEntries(
    files.map((path) => [
      path,
      createHash("sha1")
        .update(readFileSync(folder + path))
        .digest("hex"),
    ]),
  );
}
