import { chmodSync, copyFileSync, cpSync, existsSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { makePrivateFolder } from "../config/paths.ts";
import { UserError } from "../config/user-error.ts";
import { takeLock } from "../store/lock.ts";
import { isSound, markerFile, storeFile } from "../store/store.ts";
import type { Caller } from "./caller.ts";
import { stopDaemon } from "./daemon.ts";

const stamp = () => new Date().toISOString().replace(/[:.]/g, "-");

/** Copies the database and the private repositories, which hold snapshots and unfinished work. Safe while goals run. */
export function backup({ folder: here, paths, store }: Caller, given: string | undefined) {
  const folder = given ? resolve(here, given) : join(paths.state, "backups", stamp());
  if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length))
    throw new UserError(`${folder} is not an empty folder. Name a new folder for the backup.`);

  // The database first, so that every tree which it names is there to be copied. It gets its name once all is.
  const unfinished = `${storeFile(makePrivateFolder(folder))}.part`;
  store.sql("VACUUM INTO ?").run(unfinished);
  chmodSync(unfinished, 0o600);
  copyProjects(paths.state, folder);
  renameSync(unfinished, storeFile(folder));
  return { folder };
}

/** Puts a backup, or nothing, in the database's place. What was there is moved aside, never deleted. */
export async function restore(caller: Caller, given: string | null) {
  const { state } = caller.paths;
  const folder = given === null ? null : resolve(caller.folder, given);
  if (folder && !isSound(storeFile(folder)))
    throw new UserError(
      `${folder} holds no sound backup that this version can open. Name a folder that \`goal backup\` made.`,
    );

  await stopDaemon(caller);
  const lock = takeLock(makePrivateFolder(state));
  if (!lock) throw new UserError("A daemon has just started. Stop whatever starts it, and try again.");

  try {
    const incoming = `${storeFile(state)}.incoming`;
    if (folder) copyProjects(folder, state);
    if (folder) copyFileSync(storeFile(folder), incoming);

    const kept = makePrivateFolder(join(state, "backups", `${stamp()}-replaced`));
    for (const ending of ["", "-wal", "-shm"].filter((each) => existsSync(storeFile(state) + each))) {
      renameSync(storeFile(state) + ending, storeFile(kept) + ending);
    }
    if (folder) renameSync(incoming, storeFile(state));
    else rmSync(markerFile(state), { force: true });
    return { restored: folder, kept };
  } finally {
    lock.release();
  }
}

function copyProjects(from: string, to: string): void {
  const source = join(from, "projects");
  // Git objects never change, so one that is there already stays. The rest of a project's folder can be made again.
  const wanted = /^(\/[^/]+(\/trust\.json|\/git(\/objects(\/(?!.*tmp_).*)?)?)?)?$/;
  const filter = (path: string) => wanted.test(path.slice(source.length));
  if (existsSync(source))
    cpSync(source, makePrivateFolder(join(to, "projects")), { recursive: true, force: false, filter });
}
