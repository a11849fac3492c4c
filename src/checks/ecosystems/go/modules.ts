import { posix } from "node:path";
import type { ToolRun } from "../../ecosystem.ts";
import { findFoldersWith, folderContains } from "../../folders.ts";
import { joinPath } from "../../parsing/shell.ts";

/** Converts between the import paths of packages and their folders. */
export function readGoModules(run: ToolRun) {
  const modules = findFoldersWith(run.paths, /^go\.mod$/).map((folder) => {
    const name = /^module\s+"?([^\s"]+)/m.exec(run.read(joinPath(folder, "go.mod")) ?? "")?.[1] ?? "";
    return { folder, name };
  });
  const byName = modules.toSorted((a, b) => b.name.length - a.name.length);
  const byFolder = modules.toSorted((a, b) => b.folder.length - a.folder.length);

  return {
    folderOf(importPath: string): string | undefined {
      const module = byName.find(({ name }) => folderContains(name, importPath));
      return module && joinPath(module.folder, `.${importPath.slice(module.name.length)}`);
    },
    importPathOf(file: string): string | undefined {
      const module = byFolder.find(({ folder }) => folderContains(folder, file));
      return module && joinPath(module.name, posix.relative(module.folder, posix.dirname(file)));
    },
  };
}
