import { accessSync, constants, existsSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { syncToDisk } from "../../../base/atomic-file.ts";
import { errorMessage, RefusalError, UserError } from "../../../base/errors.ts";
import { makePrivateFolder, type Paths } from "../../../base/paths.ts";
import { isDiskFullError } from "../../../state/store/faults.ts";
import { createPrivateFile, type Store, storeFile } from "../../../state/store/store.ts";
import { tryLstat } from "../../../workspace/locate.ts";
import type { App } from "../../app.ts";
import type { Caller } from "../../caller.ts";
import { waitForMaintenanceLock } from "../maintenance-lock.ts";
import { copyProjects, copySettings, listFilesRecursively, listFolder } from "./files.ts";
import { type BackupManifest, checksumFile, MANIFEST_FILE, writeManifest } from "./manifest.ts";

/** The database's name until the backup is complete. A folder that holds this file is an unfinished backup. */
const PARTIAL_STORE = "goal.db.part";
const isPartOfBackup = (name: string) =>
  ["projects", "settings"].includes(name) || name.startsWith(MANIFEST_FILE) || name.startsWith(PARTIAL_STORE);

export const backupsFolder = ({ state }: Paths) => join(state, "backups");
export const fileTimestamp = () => new Date().toISOString().replace(/[:.]/g, "-");

/**
 * Copies everything that cannot be regenerated, except keys. It is safe while goals run. A failed backup is removed.
 */
export async function createBackup(app: App, caller: Caller, given: string | undefined) {
  const { paths, store } = app;
  const folder = given ? resolve(caller.folder, given) : join(backupsFolder(paths), fileTimestamp());

  const lock = await waitForMaintenanceLock(paths, caller);
  try {
    for (const name of listFolder(backupsFolder(paths))) removeIfUnfinished(join(backupsFolder(paths), name));
    // A new folder is written under another name and then renamed. An existing one is written in place, because it may
    // be a mount point or a working directory, which a rename cannot replace.
    const draft = existsSync(folder) ? folder : `${folder}.unfinished`;
    prepareFolder(draft, folder);

    try {
      await writeBackup(store, paths, draft);
      if (draft !== folder) renameSync(draft, folder);
      return { folder };
    } catch (error) {
      clearBackupFiles(draft);
      if (draft !== folder) rmdirSync(draft);
      throw error;
    }
  } catch (error) {
    if (!isDiskFullError(error)) throw error;
    throw new RefusalError(
      `The disk is full, so no backup was made in ${folder}. Make room, or name a folder on another disk.`,
    );
  } finally {
    lock.release();
  }
}

function prepareFolder(draft: string, folder: string): void {
  if (isUnfinished(draft)) clearBackupFiles(draft);
  if (existsSync(draft) && (!statSync(draft).isDirectory() || listFolder(draft).length))
    throw new UserError(`${draft} is not an empty folder. Name a new folder for the backup.`);

  try {
    accessSync(makePrivateFolder(draft), constants.W_OK);
  } catch (error) {
    if (isDiskFullError(error)) throw error;
    throw new UserError(`A backup cannot be kept in ${folder} (${errorMessage(error)}). Name a folder of yours.`);
  }
}

async function writeBackup(store: Store, paths: Paths, folder: string): Promise<void> {
  // The database is copied first, so that every git object that it refers to exists when the objects are copied.
  const partial = join(folder, PARTIAL_STORE);
  createPrivateFile(partial);
  store.sql("VACUUM INTO ?").run(partial);
  copyProjects(paths.state, folder);
  copySettings(dirname(paths.settings), join(folder, "settings"));

  const manifest: BackupManifest = {};
  for (const path of listFilesRecursively(folder)) {
    const file = join(folder, path);
    if (tryLstat(file)?.isFile()) syncToDisk(file);
    manifest[file === partial ? basename(storeFile(folder)) : path] = await checksumFile(file);
  }
  writeManifest(folder, manifest);
  renameSync(partial, storeFile(folder));
}

/** Whether a folder holds the remains of an interrupted backup, and nothing else. */
const isUnfinished = (folder: string) =>
  existsSync(join(folder, PARTIAL_STORE)) && listFolder(folder).every(isPartOfBackup);

function removeIfUnfinished(folder: string): void {
  if (isUnfinished(folder)) rmSync(folder, { recursive: true });
}

/** Deletes the partial database last, so that a half-cleared folder is still recognised as an unfinished backup. */
function clearBackupFiles(folder: string): void {
  const names = listFolder(folder).filter((name) => name !== PARTIAL_STORE && isPartOfBackup(name));
  for (const name of [basename(storeFile(folder)), ...names, PARTIAL_STORE])
    rmSync(join(folder, name), { recursive: true, force: true });
}
