// Decides what to mount for one command: the workspace, its scratch folders, and the paths that the command asked for.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../../../base/package-files.ts";
import { findSecretsInFile } from "../../../base/secrets/key-values.ts";
import { tryLstat } from "../../locate.ts";
import type { Workspace } from "../../workspace.ts";
import { realPath, tryReadText } from "../host-files.ts";
import { globalMavenConfigFiles, globalNpmConfigFiles, miseConfigFiles } from "../package-managers.ts";
import type { PortRelay, SandboxOptions, WrappedCommand } from "../sandbox.ts";
import { type Mount, prepareBubblewrap } from "./arguments.ts";
import { findHiddenTarget, type HostView } from "./host-view.ts";
import { gitObjectMounts, MOUNT_FOLDER } from "./mount-points.ts";
import { homeMount, prepareScratchHome } from "./scratch-home.ts";
import { createWorkspaceView, getWorkspaceView } from "./workspace-view.ts";

export async function wrapInBubblewrap(workspace: Workspace, options: SandboxOptions): Promise<WrappedCommand> {
  const { config } = workspace;
  const { root } = config.repository.project;
  const home = await prepareScratchHome(workspace, options.signal);

  const toMounts = (kind: "read" | "write", paths: Record<string, string> = {}) =>
    Object.entries(paths).map(([name, from]) => ({ name, kind, from, at: `${MOUNT_FOLDER}/${name}` }));
  const requested = [...toMounts("read", options.readOnlyPaths), ...toMounts("write", options.writablePaths)];

  const { view, overlayable } = options.show ? createWorkspaceView(config, options.show) : getWorkspaceView(config);
  const relay = prepareRelays(options.relays ?? []);
  const mounts: Mount[] = [
    { kind: "scratch", from: workspace.tmp, at: "/tmp" },
    homeMount(workspace),
    { kind: "empty", at: MOUNT_FOLDER },
    { kind: "write", from: workspace.root, at: root },
    ...gitObjectMounts(config.repository),
    ...requested.map((mount) => (options.overlay?.includes(mount.name) ? toOverlay(workspace, mount) : mount)),
    ...relay.mounts,
    ...redactedConfigMounts(workspace, view, options.show?.readable ?? []),
    ...blankMounts(workspace, options.blank ?? []),
    ...workspace.overlaid.map((installed): Mount => {
      const layer = workspace.layer(installed);
      return { kind: "overlay", from: installed.from, at: join(root, installed.path), layer };
    }),
  ];

  const pathVariables = Object.fromEntries(requested.map(({ name, at }) => [name, at]));
  return {
    prefix: prepareBubblewrap({
      view,
      overlayable,
      network: options.network ?? false,
      mounts,
      launcher: relay.launcher,
    }),
    env: { ...config.env, TMPDIR: "/tmp", HOME: home, ...pathVariables },
  };
}

function prepareRelays(relays: PortRelay[]): { mounts: Mount[]; launcher: string[] } {
  if (!relays.length) return { mounts: [], launcher: [] };

  const script = `${MOUNT_FOLDER}/relay-ports.cjs`;
  const socketAt = (index: number) => `${MOUNT_FOLDER}/relay-${index}`;
  const inside = relays.map((relay, index) => ({ ...relay, socket: socketAt(index) }));
  return {
    mounts: [
      { kind: "read", from: packageFile("data/sandbox/relay-ports.cjs"), at: script },
      ...relays.map(({ socket }, index): Mount => ({ kind: "read", from: socket, at: socketAt(index) })),
    ],
    launcher: [process.execPath, "--no-warnings", script, JSON.stringify(inside)],
  };
}

function toOverlay(workspace: Workspace, { name, from, at }: { name: string; from: string; at: string }): Mount {
  const folder = join(workspace.folder, "layers", name);
  const layer = { upper: join(folder, "upper"), work: join(folder, "work") };
  for (const path of Object.values(layer)) mkdirSync(path, { recursive: true });
  return { kind: "overlay", from, at, layer };
}

/**
 * mise, npm and Maven need their config files, which can also hold secrets. This mounts a copy without the secrets over each.
 * Files in `exempt` stay as they are, because `setup` needs the registry's login.
 */
function redactedConfigMounts({ config, folder }: Workspace, view: HostView, exempt: string[]): Mount[] {
  const home = view.home ?? "/";
  const files = [
    ...miseConfigFiles(config.env, home, view.project),
    ...globalNpmConfigFiles(config.env, home),
    ...globalMavenConfigFiles(config.env),
  ];
  const visible = files.filter((file) => existsSync(file) && !exempt.includes(file) && !findHiddenTarget(view, file));
  return [...new Set(visible.map(realPath))].flatMap((at, index) => {
    const text = tryReadText(at);
    const secrets = text ? findSecretsInFile(text) : [];
    if (!secrets.length) return [];

    const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
    const redacted = longestFirst.reduce((rest, secret) => rest.replaceAll(secret, ""), text);
    const from = join(folder, `settings-${index}`);
    writeFileSync(from, redacted);
    return { kind: "read", from, at };
  });
}

function blankMounts(workspace: Workspace, paths: string[]): Mount[] {
  const from = join(workspace.folder, "blank");
  if (paths.length) writeFileSync(from, "");

  const files = paths.flatMap((path) => workspace.locate(path) ?? []).filter(({ file }) => tryLstat(file)?.isFile());
  return files.map(({ path }) => ({ kind: "read", from, at: join(workspace.config.repository.project.root, path) }));
}
