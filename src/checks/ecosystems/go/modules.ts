import { posix } from "node:path";
import type { ToolRun } from "../../ecosystem.ts";
import { foldersWith, isInside } from "../folders.ts";
import { within } from "../shell.ts";

/** Converts between the import paths of packages and their folders. */
export function modulesOf(run: ToolRun) {
  const modules = foldersWith(run.paths, /^go\.mod$/).map((folder) => {
    const name = /^module\s+"?([^\s"]+)/m.exec(run.read(within(folder, "go.mod")) ?? "")?.[1] ?? "";
    return { folder, name };
  });
  const byName = modules.toSorted((a, b) => b.name.length - a.name.length);
  const byFolder = modules.toSorted((a, b) => b.folder.length - a.folder.length);

  return {
    folderOf(importPath: string): string | undefined {
      const module = byName.find(({ name }) => isInside(name, importPath));
      return module && within(module.folder, `.${importPath.slice(module.name.length)}`);
    },
    importPathOf(file: string): string | undefined {
      const module = byFolder.find(({ folder }) => isInside(folder, file));
      return module && within(module.name, posix.relative(module.folder, posix.dirname(file)));
    },
  };
}
