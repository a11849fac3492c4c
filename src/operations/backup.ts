import {
  accessSync,
  type CopySyncOptions,
  chmodSync,
  constants,
  cpSync,
  existsSync,
  lstatSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { makePrivateFolder } from "../config/paths.ts";
import { messageOf, UserError } from "../config/user-error.ts";
import { takeLock } from "../store/lock.ts";
import { copyStore, isSound, markerFile, storeFile } from "../store/store.ts";
import type { Caller } from "./caller.ts";
import { stopDaemon } from "./daemon.ts";

const GC_PATIENCE_MS = 5 * 60_000;
const GC_POLL_MS = 200;

const stamp = () => new Date().toISOString().replace(/[:.]/g, "-");

/** Copies all that cannot be made again, but for keys. Safe while goals run. */
export async function backup(caller: Caller, given: string | undefined) {
  const { folder: here, paths, store } = caller;
  const folder = given ? resolve(here, given) : join(paths.state, "backups", stamp());
  if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length))
    throw new UserError(`${folder} is not an empty folder. Name a new folder for the backup.`);

  try {
    accessSync(makePrivateFolder(folder), constants.W_OK);
  } catch (error) {
    throw new UserError(`A backup cannot be kept in ${folder} (${messageOf(error)}). Name a folder of yours.`);
  }

  const lock = await keepGcOut(caller);
  try {
    // The database first, so that every tree which it names is there to be copied. It gets its name once all is.
    const unfinished = `${storeFile(folder)}.part`;
    store.sql("VACUUM INTO ?").run(unfinished);
    chmodSync(unfinished, 0o600);
    copyProjects(paths.state, folder);
    copySettings(dirname(paths.settings), join(folder, "settings"));
    renameSync(unfinished, storeFile(folder));
    return { folder };
  } finally {
    lock.release();
  }
}

/** Between the two copies, gc could delete trees that the copied database names. */
async function keepGcOut({ paths, signal, warn }: Caller) {
  for (let waitedMs = 0; waitedMs < GC_PATIENCE_MS; waitedMs += GC_POLL_MS) {
    const lock = takeLock(paths.state, "gc");
    if (lock) return lock;

    if (!waitedMs) warn("Waiting for a clear-up or another backup to end.");
    await delay(GC_POLL_MS, undefined, { signal });
  }
  throw new UserError("A clear-up or another backup is still under way, so nothing was copied. Try again later.");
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
    if (folder) copyStore(storeFile(folder), incoming);
    const settings = folder ? copySettings(join(folder, "settings"), dirname(caller.paths.settings)) : [];

    const replaced = makePrivateFolder(join(state, "backups", `${stamp()}-replaced`));
    // The daemon will clear away the trees that only this database names.
    copyProjects(state, replaced);
    for (const ending of ["", "-wal", "-shm"].filter((each) => existsSync(storeFile(state) + each))) {
      renameSync(storeFile(state) + ending, storeFile(replaced) + ending);
    }
    if (folder) renameSync(incoming, storeFile(state));
    else rmSync(markerFile(state), { force: true });
    return { restored: folder, replaced, settings };
  } finally {
    lock.release();
  }
}

/** What is there already stays, as git objects never change. The rest of a project's folder can be made again. */
function copyProjects(from: string, to: string): void {
  const source = join(from, "projects");
  if (!existsSync(source)) return;

  const target = makePrivateFolder(join(to, "projects"));
  const wanted = /^(\/[^/]+(\/trust\.json|\/git(\/objects(\/(?!.*tmp_).*)?)?)?)?$/;
  cpSync(source, target, { recursive: true, force: false, filter: (path) => wanted.test(path.slice(source.length)) });

  for (const project of readdirSync(source)) {
    const [own, copy] = [join(source, project, "own"), join(target, project, "own")];
    // Case by case, since a mix of two versions of one would be neither. A case's links are part of it.
    const cases = namesIn(own).filter((name) => !name.startsWith(".draft-"));
    copyMissing(own, copy, cases, { verbatimSymlinks: true });
  }
}

/** The settings, and the teams and goal files beside them, but not the keys. Gives the files that it wrote. */
function copySettings(from: string, to: string): string[] {
  const inFolders = ["teams", "goals"].flatMap((folder) =>
    namesIn(join(from, folder)).map((name) => join(folder, name)),
  );
  const present = ["config.yaml", ...inFolders].filter((name) => existsSync(join(from, name)));
  return copyMissing(from, to, present, { dereference: true });
}

const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

function copyMissing(from: string, to: string, names: string[], links: CopySyncOptions): string[] {
  const missing = names.filter((name) => !lstatSync(join(to, name), { throwIfNoEntry: false }));
  return missing.map((name) => {
    const target = join(to, name);
    makePrivateFolder(dirname(target));
    cpSync(join(from, name), target, { recursive: true, ...links });
    return target;
  });
}
