import { chmodSync, lstatSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { containsPath, tryStat } from "../host-files.ts";
import type { HostView } from "./host-view.ts";
import { ISOLATION_FLAGS } from "./probe.ts";
import { findSockets, landlockPrefix } from "./sockets.ts";

export type Mount =
  | { kind: "hide" | "empty"; at: string }
  | { kind: "link"; at: string; target: string }
  | { kind: "read" | "write"; from: string; at: string }
  /** A writable folder in which other mount points are created. With `base`, it is an overlay on top of those files. */
  | { kind: "scratch"; from: string; at: string; base?: { from: string; work: string } }
  /** A host folder shown through a temporary overlay, which makes its sockets unusable. Writes end with the command. */
  | { kind: "mirror"; from: string; at: string; isWritable: boolean }
  /** Writes go to `layer`; `from` never changes. */
  | { kind: "overlay"; from: string; at: string; layer: { upper: string; work: string } };

interface BubblewrapOptions {
  view: HostView;
  /** The shown folders that can be overlaid. */
  overlayable: string[];
  network: boolean;
  /** The mounts for the workspace and for this command. */
  mounts: Mount[];
  /** A program that starts the command. Landlock does not restrict its sockets. */
  launcher?: string[];
}

/** Creates the mount points in the scratch folders, and returns the bubblewrap arguments to put before a command. */
export function prepareBubblewrap({ view, overlayable, network, mounts, launcher = [] }: BubblewrapOptions): string[] {
  const shown = view.shown.map((at): Mount => {
    const place = { from: at, at };
    return overlayable.includes(at)
      ? { kind: "mirror", ...place, isWritable: view.writable.includes(at) }
      : { kind: "read", ...place };
  });
  const links = view.links.map((link): Mount => ({ kind: "link", ...link }));
  const present = sortByDepth([...shown, ...links, { kind: "empty", at: "/var/tmp" }, ...mounts]);

  const bound = present.flatMap((mount) => (mount.kind === "read" && tryStat(mount.from)?.isDirectory() ? mount : []));
  const all = sortByDepth([
    ...view.covered.filter(tryStat).map((at): Mount => ({ kind: "hide", at })),
    ...present,
    ...socketMasks(bound),
  ]);
  // In a container, /etc contains mounts and cannot be overlaid. That is harmless, because it holds no sockets.
  const hasOverlays = !bound.some(({ from, at }) => from === at && at !== "/etc");

  const flags = all.flatMap((mount, index) => {
    const parent = all.slice(0, index).findLast(({ at }) => containsPath(at, mount.at));
    const isOnHost = parent && "from" in parent && parent.from === parent.at;
    if (mount.kind === "hide" && !isOnHost) return [];
    if (parent?.kind !== "scratch") return mountFlags(mount);

    prepareMountPoint(parent.from, relative(parent.at, mount.at), mount);
    return mount.kind === "link" ? [] : mountFlags(mount);
  });

  return [
    ...["bwrap", ...ISOLATION_FLAGS, ...(network ? ["--share-net"] : []), "--ro-bind-try", "/sys", "/sys"],
    ...[...flags, "--remount-ro", "/", "--chdir", view.project, "--"],
    ...launcher,
    ...landlockPrefix({ network, hasOverlays }),
  ];
}

function socketMasks(bound: { from: string; at: string }[]): Mount[] {
  return findSockets(bound.map(({ from }) => from)).flatMap((socket) =>
    bound
      .filter(({ from }) => containsPath(from, socket))
      .map(({ from, at }): Mount => ({ kind: "read", from: "/dev/null", at: at + socket.slice(from.length) })),
  );
}

/** bubblewrap applies mounts in order, so a deeper mount must come after its parent. */
const sortByDepth = (mounts: Mount[]) => mounts.toSorted((a, b) => a.at.length - b.at.length);

function mountFlags(mount: Mount): string[] {
  const { at } = mount;
  switch (mount.kind) {
    case "hide":
      return tryStat(at)?.isDirectory() ? ["--tmpfs", at] : ["--ro-bind", "/dev/null", at];
    case "empty":
      return ["--tmpfs", at];
    case "link":
      return ["--symlink", mount.target, at];
    case "read":
      return ["--ro-bind", mount.from, at];
    case "write":
      return ["--bind", mount.from, at];
    case "scratch":
      return mount.base
        ? ["--overlay-src", mount.base.from, "--overlay", mount.from, mount.base.work, at]
        : ["--bind", mount.from, at];
    case "mirror":
      return ["--overlay-src", mount.from, "--tmp-overlay", at, ...(mount.isWritable ? [] : ["--remount-ro", at])];
    case "overlay":
      return ["--overlay-src", mount.from, "--overlay", mount.layer.upper, mount.layer.work, at];
  }
}

/**
 * Creates a mount point in a scratch folder. It removes any link that an earlier command left on the way, because
 * bubblewrap would follow it.
 */
function prepareMountPoint(scratch: string, path: string, mount: Mount): void {
  const isFile = mount.kind === "read" && !tryStat(mount.from)?.isDirectory();
  const parts = path.split("/");
  let place = scratch;

  for (const [index, part] of parts.entries()) {
    chmodSync(place, 0o700);
    place = join(place, part);
    const stats = lstatSync(place, { throwIfNoEntry: false });

    if (index === parts.length - 1 && (isFile || mount.kind === "link")) {
      if (!stats?.isFile() || !isFile) rmSync(place, { recursive: true, force: true });
      if (mount.kind === "link") symlinkSync(mount.target, place);
    } else if (!stats?.isDirectory()) {
      rmSync(place, { force: true });
      mkdirSync(place);
    }
  }
}
