import { accessSync, constants, existsSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { syncToDisk } from "../../config/atomic-file.ts";
import { makePrivateFolder, type Paths } from "../../config/paths.ts";
import { messageOf, Refusal, UserError } from "../../config/user-error.ts";
import { isOutOfRoom } from "../../store/faults.ts";
import { createPrivately, type Store, storeFile } from "../../store/store.ts";
import { statsOf } from "../../workspace/locate.ts";
import type { Caller } from "../caller.ts";
import { waitForUpkeepLock } from "../upkeep-lock.ts";
import { copyProjects, copySettings, filesUnder, namesIn } from "./files.ts";
import { checksumOf, MANIFEST, type Manifest, writeManifest } from "./manifest.ts";

/** The database is written first and gets its real name last, so a file of this name marks an unfinished backup. */
const PARTIAL_STORE = "goal.db.part";
const isPartOfBackup = (name: string) =>
  ["projects", "settings"].includes(name) || name.startsWith(MANIFEST) || name.startsWith(PARTIAL_STORE);

export const backupsFolder = ({ state }: Paths) => join(state, "backups");
export const timestamp = () => new Date().toISOString().replace(/[:.]/g, "-");

/** Copies all that cannot be made again, but for keys. Safe while goals run. A backup that fails leaves nothing. */
export async function backup(caller: Caller, given: string | undefined) {
  const { paths, store } = caller;
  const folder = given ? resolve(caller.folder, given) : join(backupsFolder(paths), timestamp());

  const lock = await waitForUpkeepLock(caller);
  try {
    for (const name of namesIn(backupsFolder(paths))) removeIfUnfinished(join(backupsFolder(paths), name));
    // A folder that exists may be a mount point or somebody's working folder, which a rename cannot replace.
    const draft = existsSync(folder) ? folder : `${folder}.unfinished`;
    prepareFolder(draft, folder);

    try {
      await writeBackup(store, paths, draft);
      if (draft !== folder) renameSync(draft, folder);
      return { folder };
    } catch (error) {
      clear(draft);
      if (draft !== folder) rmdirSync(draft);
      throw error;
    }
  } catch (error) {
    if (!isOutOfRoom(error)) throw error;
    throw new Refusal(
      `The disk is full, so no backup was made in ${folder}. Make room, or name a folder on another disk.`,
    );
  } finally {
    lock.release();
  }
}

function prepareFolder(draft: string, folder: string): void {
  if (isUnfinished(draft)) clear(draft);
  if (existsSync(draft) && (!statSync(draft).isDirectory() || namesIn(draft).length))
    throw new UserError(`${draft} is not an empty folder. Name a new folder for the backup.`);

  try {
    accessSync(makePrivateFolder(draft), constants.W_OK);
  } catch (error) {
    if (isOutOfRoom(error)) throw error;
    throw new UserError(`A backup cannot be kept in ${folder} (${messageOf(error)}). Name a folder of yours.`);
  }
}

async function writeBackup(store: Store, paths: Paths, folder: string): Promise<void> {
  // The database first, so that every tree which it names is there to be copied.
  const partial = join(folder, PARTIAL_STORE);
  createPrivately(partial);
  store.sql("VACUUM INTO ?").run(partial);
  copyProjects(paths.state, folder);
  copySettings(dirname(paths.settings), join(folder, "settings"));

  const manifest: Manifest = {};
  for (const path of filesUnder(folder)) {
    const file = join(folder, path);
    if (statsOf(file)?.isFile()) syncToDisk(file);
    manifest[file === partial ? basename(storeFile(folder)) : path] = await checksumOf(file);
  }
  writeManifest(folder, manifest);
  renameSync(partial, storeFile(folder));
}

/** Whether a folder holds what a killed backup left, and nothing else. */
const isUnfinished = (folder: string) =>
  existsSync(join(folder, PARTIAL_STORE)) && namesIn(folder).every(isPartOfBackup);

function removeIfUnfinished(folder: string): void {
  if (isUnfinished(folder)) rmSync(folder, { recursive: true });
}

/** The mark goes last, so that a folder which is half cleared is still known to be an unfinished backup. */
function clear(folder: string): void {
  const names = namesIn(folder).filter((name) => name !== PARTIAL_STORE && isPartOfBackup(name));
  for (const name of [basename(storeFile(folder)), ...names, PARTIAL_STORE])
    rmSync(join(folder, name), { recursive: true, force: true });
}
