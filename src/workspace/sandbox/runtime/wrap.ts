// Decides what one command may read, write and reach in the sandbox runtime.
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { findSecretsInFile } from "../../../base/secrets/key-values.ts";
import { copyInstalled } from "../../installed.ts";
import { tryLstat } from "../../locate.ts";
import type { Workspace } from "../../workspace.ts";
import { gitObjectMounts } from "../bubblewrap/mount-points.ts";
import { createWorkspaceView, getWorkspaceView } from "../bubblewrap/workspace-view.ts";
import { containsPath, listAncestors, realPath, tryReadText } from "../host-files.ts";
import { createNoSandbox } from "../none.ts";
import { globalNpmConfigFiles, miseConfigFiles } from "../package-managers.ts";
import type { SandboxOptions, WrappedCommand } from "../sandbox.ts";
import { listReadRules } from "./file-rules.ts";
import { createLaunchPrefix } from "./launch-prefix.ts";

/** The runtime lets every command write here, which would carry files from one workspace to another. */
const SHARED_TMP = ["/tmp/claude", "/private/tmp/claude"];

export async function wrapInRuntime(workspace: Workspace, options: SandboxOptions): Promise<WrappedCommand> {
  const { config, root, tmp } = workspace;
  const home = await prepareLinkedHome(workspace, options.signal);
  const { view } = options.show ? createWorkspaceView(config, options.show) : getWorkspaceView(config);
  const { denied, allowed } = listReadRules(view);

  const writable = [root, tmp, home, ...Object.values(options.writablePaths ?? {})].map(realPath);
  const history = gitObjectMounts(config.repository).map(({ from }) => from);
  const readOnly = [...history, ...Object.values(options.readOnlyPaths ?? {})].map(realPath);
  const blank = (options.blank ?? []).flatMap((path) => workspace.locate(path)?.file ?? []);
  const settings = [
    ...miseConfigFiles(config.env, view.home ?? "/", view.project),
    ...globalNpmConfigFiles(config.env, view.home ?? "/"),
  ].filter((file) => !options.show?.readable?.includes(file) && findSecretsInFile(tryReadText(file)).length);
  const secret = [...blank, ...settings].filter(existsSync).map(realPath);

  const prefix = createLaunchPrefix(config.env.PATH, {
    network: options.network ?? false,
    sockets: [root, tmp].map(realPath),
    filesystem: {
      // The runtime reads these as globs and has no escape, so "?" stands in for a special character.
      denyRead: [...denied, ...secret].map((path) => path.replace(/[*[\]]/g, "?")),
      allowRead: [
        ...allowed.filter((path) => !secret.includes(path)),
        ...view.links.map(({ at }) => at),
        ...readOnly,
        ...writable,
      ],
      allowWrite: writable,
      denyWrite: SHARED_TMP,
    },
  });

  const { env } = await createNoSandbox("only its variables are used").wrap(workspace, options);
  // The programs that start the sandbox must not load libraries from the workspace.
  const { LD_LIBRARY_PATH } = config.env;
  return { prefix, env: { ...env, HOME: home, ...(LD_LIBRARY_PATH && { LD_LIBRARY_PATH }) } };
}

/** Creates the scratch home, with the files that `setup` left and links to the toolchains in the user's own home. */
export async function prepareLinkedHome({ config, home }: Workspace, signal: AbortSignal): Promise<string> {
  if (existsSync(home)) return home;
  mkdirSync(home, { mode: 0o700 });
  if (config.setupHome) await copyInstalled({ path: "", from: config.setupHome, isFolder: true }, home, signal);

  const { home: userHome, shown } = getWorkspaceView(config).view;
  if (!userHome) return home;
  for (const target of shown.filter((path) => containsPath(userHome, path))) {
    const link = join(home, relative(userHome, target));
    // A link that `setup` left on the way could lead anywhere.
    const parents = listAncestors(link).filter((folder) => containsPath(home, folder));
    if (tryLstat(link) || parents.some((folder) => tryLstat(folder)?.isDirectory() === false)) continue;
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(target, link);
  }
  return home;
}
