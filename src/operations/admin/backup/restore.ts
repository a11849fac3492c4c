import { copyFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { syncToDisk } from "../../../base/atomic-file.ts";
import { RefusalError, UserError } from "../../../base/errors.ts";
import { nextStep } from "../../../base/next-step.ts";
import { makePrivateFolder, type Paths, sweepStampFile } from "../../../base/paths.ts";
import { isDiskFullError } from "../../../state/store/faults.ts";
import { readLastIds, skipIds } from "../../../state/store/ids.ts";
import { takeLock } from "../../../state/store/lock.ts";
import { copyStore, flushStore, isStoreIntact, openStore, storeFile } from "../../../state/store/store.ts";
import { userGit } from "../../../workspace/git/git.ts";
import type { Caller } from "../../caller.ts";
import { stopDaemon } from "../../daemon-client/lifecycle.ts";
import { waitForMaintenanceLock } from "../maintenance-lock.ts";
import { backupsFolder, fileTimestamp } from "./create.ts";
import { copyProjects, copySettings, listProjectFolders } from "./files.ts";
import { findBackupProblems } from "./verify.ts";

const MAX_NAMED_PROBLEMS = 5;

/**
 * Replaces the database with a backup's, or with an empty one if `given` is null. The old database is kept among the
 * backups. Files are only added until one final rename, so a failure or a kill leaves the current state intact.
 */
export async function restoreBackup(paths: Paths, caller: Caller, given: string | null, { force = false } = {}) {
  const { state } = paths;
  const folder = given === null ? null : resolve(caller.folder, given);
  if (folder) await requireSoundBackup(paths, caller, folder, force);

  await stopDaemon(paths);
  const daemonLock = takeLock(makePrivateFolder(state));
  if (!daemonLock) throw new UserError("A daemon has just started. Stop whatever starts it, and try again.");

  try {
    const upkeepLock = await waitForMaintenanceLock(paths, caller);
    return await replaceState(paths, caller, folder).finally(upkeepLock.release);
  } catch (error) {
    if (!isDiskFullError(error)) throw error;
    throw new RefusalError(
      `The disk is full, so nothing was restored and your goals are as they were. Make room in ${state}.`,
    );
  } finally {
    daemonLock.release();
  }
}

async function requireSoundBackup(paths: Paths, caller: Caller, folder: string, force: boolean): Promise<void> {
  if (!isStoreIntact(storeFile(folder)))
    throw new UserError(`${folder} holds no sound backup that this version can open. Name another folder.`, [
      nextStep("To make a backup", "backup"),
    ]);

  const problems = await findBackupProblems(paths, caller, folder);
  if (!problems.length) return;

  const more = problems.length - MAX_NAMED_PROBLEMS;
  const lines = [...problems.slice(0, MAX_NAMED_PROBLEMS), ...(more > 0 ? [`and ${more} more`] : [])];
  const report = `The backup in ${folder} is incomplete:\n${lines.map((line) => `  ${line}`).join("\n")}`;
  if (force) caller.warn(report);
  else
    throw new UserError(
      `${report}\nNothing was changed. Copy the backup again or name another. To take what is left of it, add --force.`,
    );
}

async function replaceState(paths: Paths, caller: Caller, folder: string | null) {
  const { state } = paths;
  const staging = join(state, "restoring");
  const [incoming, outgoing] = [join(staging, "incoming"), join(staging, "outgoing")];

  rmSync(staging, { recursive: true, force: true });
  try {
    makePrivateFolder(incoming);
    if (folder) {
      copyStore(storeFile(folder), storeFile(incoming));
      copyProjects(folder, state);
    }
    await skipUsedIds(paths, caller, incoming);
    // The git objects are saved with the old database, because the daemon will delete those that only it refers to.
    copyProjects(state, makePrivateFolder(outgoing));
    copyDatabaseFiles(state, outgoing);

    const settings = folder ? copySettings(join(folder, "settings"), dirname(paths.settings)) : [];
    // Postpones the daemon's next garbage collection, which could delete the old goals that were just restored.
    writeFileSync(sweepStampFile(paths), "", { mode: 0o600 });

    const replaced = join(makePrivateFolder(backupsFolder(paths)), `${fileTimestamp()}-replaced`);
    renameSync(outgoing, replaced);
    // SQLite would otherwise replay the old database's write-ahead log on the new one.
    for (const suffix of ["-wal", "-shm"]) rmSync(storeFile(state) + suffix, { force: true });
    renameSync(storeFile(incoming), storeFile(state));
    syncToDisk(state);
    return { restored: folder, replaced, settings };
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Copies the files byte for byte and not through SQLite, because the database may be damaged. */
function copyDatabaseFiles(state: string, to: string): void {
  if (!flushStore(storeFile(state)))
    throw new RefusalError("Another program is using the database, so nothing was restored. End it, and try again.");

  for (const suffix of ["", "-wal"].filter((each) => existsSync(storeFile(state) + each))) {
    copyFileSync(storeFile(state) + suffix, storeFile(to) + suffix);
    syncToDisk(storeFile(to) + suffix);
  }
}

/** Makes the restored database skip the ids that were given out after the backup, so that no id is used twice. */
async function skipUsedIds(paths: Paths, caller: Caller, incoming: string): Promise<void> {
  const used = readLastIds(paths.state);
  for (const project of listProjectFolders(paths.state)) {
    used.set("goals", Math.max(used.get("goals") ?? 0, await lastIdInCommits(project, caller.env)));
  }

  const store = openStore(incoming);
  try {
    skipIds(store, used);
  } finally {
    store.close();
  }
  // Only the main file is moved into place, so nothing may remain in its write-ahead log.
  flushStore(storeFile(incoming));
}

/** Finds the highest goal id in a project's commit messages. They are the only record if the state folder was lost. */
async function lastIdInCommits(project: string, env: NodeJS.ProcessEnv): Promise<number> {
  const alternates = join(project, "git/objects/info/alternates");
  const [objects] = existsSync(alternates) ? readFileSync(alternates, "utf8").split("\n") : [];
  if (!objects) return 0;

  const args = ["log", "--all", "--no-show-signature", "--grep=Goal: [0-9]", "--format=%B"];
  const messages = await userGit(dirname(objects), env)(args, { env: { GIT_DIR: "." } }).catch(() => "");
  const ids = [...messages.matchAll(/^\s*Goal: (\d{1,9})\n\s*Evidence: /gm)];
  return ids.reduce((last, [, id]) => Math.max(last, Number(id)), 0);
}
