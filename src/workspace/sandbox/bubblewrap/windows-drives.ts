// WSL mounts the Windows drives, and adds dozens of their folders to PATH. Some of those are in the user's profile.
import { release } from "node:os";
import { tryReadText } from "../host-files.ts";

/** Where WSL has mounted Windows drives. Empty on any other system. */
export const findWindowsDrives = (): string[] =>
  /microsoft/i.test(release()) || process.env.WSL_DISTRO_NAME ? listDrives(tryReadText("/proc/self/mounts")) : [];

/** `mounts` is the kernel's table. It names the drives that wsl.conf or the user has moved from /mnt/<letter>. */
export function listDrives(mounts: string): string[] {
  const usual = [..."abcdefghijklmnopqrstuvwxyz"].map((letter) => `/mnt/${letter}`);
  const mounted = mounts.split("\n").flatMap((line) => {
    const [source, at = "", type, options] = line.split(" ");
    return `${source} ${type} ${options}`.includes("drvfs") ? unescapeOctal(at) : [];
  });
  return [...new Set([...usual, ...mounted])];
}

const unescapeOctal = (path: string) =>
  path.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8)));
