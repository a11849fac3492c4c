import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import type { Environment } from "../config/environment.ts";
import { isWithin } from "../config/paths.ts";
import { ISOLATION } from "./detect.ts";

export type Mount =
  | { kind: "hide" | "empty"; at: string }
  | { kind: "read" | "write"; from: string; at: string }
  /** Writes go to `layer`; `from` never changes. */
  | { kind: "overlay"; from: string; at: string; layer: { upper: string; work: string } };

export interface Confinement {
  cwd: string;
  env: Environment;
  network: boolean;
  /** Paths to show although they would be hidden. */
  reveal: string[];
  mounts: Mount[];
}

const SOCKET_FOLDERS = ["/run", "/var/tmp"];
const CREDENTIALS = [
  ...[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store", ".terraform.d", ".vault-token"],
  ...[".netrc", ".npmrc", ".yarnrc.yml", ".pypirc", ".pgpass", ".git-credentials", ".gitconfig", ".env", ".config"],
  ...[".cargo/credentials", ".cargo/credentials.toml", ".m2/settings.xml", ".gradle/gradle.properties"],
  ...[".claude", ".claude.json", ".codex", ".gemini", ".cache/huggingface/token", ".local/state", ".mozilla"],
  ...[".local/share/keyrings", ".local/share/opencode", ".local/share/fish"],
  ...[".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", ".bash_history", ".zsh_history"],
];

export function bubblewrapCommand({ cwd, env, network, reveal, mounts }: Confinement): string[] {
  const credentials = env.HOME ? CREDENTIALS.map((name) => join(env.HOME ?? "", name)) : [];
  const hidden = existing([...SOCKET_FOLDERS, ...credentials, env.XDG_CONFIG_HOME]).filter(
    (path) => !existing(reveal).includes(path),
  );
  const covering = [...hidden.map((at) => ({ kind: "hide", at }) as const), ...mounts];
  const needed = [
    ...toolchainFolders(env, covering),
    ...existing([...reveal, network ? "/etc/resolv.conf" : undefined]),
  ];

  // Mounts apply in order, so the deeper one goes later and wins.
  const all = [...covering, ...revealed(needed, covering, cwd)].sort((a, b) => a.at.length - b.at.length);
  const visible = all.filter((mount) => mount.kind !== "hide" || !isMasked(mount.at, all));
  return ["bwrap", ...ISOLATION, ...(network ? ["--share-net"] : []), ...visible.flatMap(flags), "--chdir", cwd, "--"];
}

function flags(mount: Mount): string[] {
  switch (mount.kind) {
    case "hide":
      return statSync(mount.at).isDirectory() ? ["--tmpfs", mount.at] : ["--ro-bind", "/dev/null", mount.at];
    case "empty":
      return ["--tmpfs", mount.at];
    case "read":
      return ["--ro-bind", mount.from, mount.at];
    case "write":
      return ["--bind", mount.from, mount.at];
    case "overlay":
      return ["--overlay-src", mount.from, "--overlay", mount.layer.upper, mount.layer.work, mount.at];
  }
}

const existing = (paths: (string | undefined)[]) =>
  paths.flatMap((path) => (path && isAbsolute(path) && existsSync(path) ? [realpathSync(path)] : []));

/** Whether the nearest mount above this path shows something other than the host's files. */
function isMasked(path: string, sorted: Mount[]): boolean {
  const above = sorted.findLast((mount) => mount.at !== path && isWithin(path, mount.at));
  return above !== undefined && !("from" in above && above.from === above.at);
}

/** Folders on PATH with the installation around each `bin`, since programs load files from beside it. */
function toolchainFolders(env: Environment, covering: Mount[]): string[] {
  const homes = [env.CARGO_HOME, env.RUSTUP_HOME, env.GOROOT, env.GOMODCACHE, env.GOPATH, env.VIRTUAL_ENV, env.NVM_DIR];
  return [...(env.PATH ?? "").split(":"), ...homes]
    .filter((folder): folder is string => existing([folder]).length > 0)
    .flatMap((folder) => [folder.replace(/\/+$/, ""), realpathSync(folder)])
    .map((folder) => {
      const around = dirname(folder);
      const isInstallation = /^\.?bin$/.test(basename(folder)) && !covering.some(({ at }) => isWithin(at, around));
      return isInstallation ? around : folder;
    });
}

function revealed(paths: string[], covering: Mount[], cwd: string): Mount[] {
  const isBelow = (path: string, folder: string) => path !== folder && isWithin(path, folder);
  const hidden = [...new Set(paths)].filter(
    (path) => !isWithin(path, cwd) && covering.some(({ at }) => isBelow(path, at)),
  );

  // One that another shows already needs no mount, and could not get one if it is a link.
  const isShown = (path: string) =>
    hidden.some(
      (outer) => isBelow(path, outer) && !covering.some(({ at }) => isWithin(at, outer) && isWithin(path, at)),
    );
  return hidden.filter((path) => !isShown(path)).map((path) => ({ kind: "read", from: path, at: path }));
}
