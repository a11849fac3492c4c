import { copyFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { syncToDisk } from "../../config/atomic-file.ts";
import { makePrivateFolder, sweepStampFile } from "../../config/paths.ts";
import { Refusal, UserError } from "../../config/user-error.ts";
import { isOutOfRoom } from "../../store/faults.ts";
import { readLastIds, skipIds } from "../../store/ids.ts";
import { takeLock } from "../../store/lock.ts";
import { copyStore, flushStore, isSound, openStore, storeFile } from "../../store/store.ts";
import { userGit } from "../../workspace/git.ts";
import type { Caller } from "../caller.ts";
import { stopDaemon } from "../daemon.ts";
import { waitForUpkeepLock } from "../upkeep-lock.ts";
import { backupsFolder, timestamp } from "./create.ts";
import { copyProjects, copySettings, projectFolders } from "./files.ts";
import { findProblems } from "./verify.ts";

const MAX_NAMED_PROBLEMS = 5;

/**
 * Puts a backup, or nothing, in the database's place. What was there is kept among the backups.
 * Until one last rename, it only adds files, so a failure or a kill leaves the present state whole.
 */
export async function restore(caller: Caller, given: string | null, { force = false } = {}) {
  const { state } = caller.paths;
  const folder = given === null ? null : resolve(caller.folder, given);
  if (folder) await verify(caller, folder, force);

  await stopDaemon(caller);
  const daemonLock = takeLock(makePrivateFolder(state));
  if (!daemonLock) throw new UserError("A daemon has just started. Stop whatever starts it, and try again.");

  try {
    const upkeepLock = await waitForUpkeepLock(caller);
    return await replaceState(caller, folder).finally(upkeepLock.release);
  } catch (error) {
    if (!isOutOfRoom(error)) throw error;
    throw new Refusal(
      `The disk is full, so nothing was restored and your goals are as they were. Make room in ${state}.`,
    );
  } finally {
    daemonLock.release();
  }
}

async function verify(caller: Caller, folder: string, force: boolean): Promise<void> {
  if (!isSound(storeFile(folder)))
    throw new UserError(
      `${folder} holds no sound backup that this version can open. Name a folder that \`goal backup\` made.`,
    );

  const problems = await findProblems(caller, folder);
  if (!problems.length) return;

  const more = problems.length - MAX_NAMED_PROBLEMS;
  const lines = [...problems.slice(0, MAX_NAMED_PROBLEMS), ...(more > 0 ? [`and ${more} more`] : [])];
  const account = `The backup in ${folder} is incomplete:\n${lines.map((line) => `  ${line}`).join("\n")}`;
  if (force) caller.warn(account);
  else
    throw new UserError(
      `${account}\nNothing was changed. Copy the backup again or name another. To take what is left of it, add --force.`,
    );
}

async function replaceState(caller: Caller, folder: string | null) {
  const { paths } = caller;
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
    await continueIds(caller, incoming);
    // The daemon will clear away the trees that only the old database names.
    copyProjects(state, makePrivateFolder(outgoing));
    copyDatabaseFiles(state, outgoing);

    const settings = folder ? copySettings(join(folder, "settings"), dirname(paths.settings)) : [];
    // Old goals may be what the restore is for, so the daemon does not free them as soon as it starts.
    writeFileSync(sweepStampFile(paths), "", { mode: 0o600 });

    const replaced = join(makePrivateFolder(backupsFolder(paths)), `${timestamp()}-replaced`);
    renameSync(outgoing, replaced);
    // SQLite would replay the old database's log on the new one.
    for (const ending of ["-wal", "-shm"]) rmSync(storeFile(state) + ending, { force: true });
    renameSync(storeFile(incoming), storeFile(state));
    syncToDisk(state);
    return { restored: folder, replaced, settings };
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Byte for byte, since the database may be damaged. */
function copyDatabaseFiles(state: string, to: string): void {
  if (!flushStore(storeFile(state)))
    throw new Refusal("Another program is using the database, so nothing was restored. End it, and try again.");

  for (const ending of ["", "-wal"].filter((each) => existsSync(storeFile(state) + each))) {
    copyFileSync(storeFile(state) + ending, storeFile(to) + ending);
    syncToDisk(storeFile(to) + ending);
  }
}

/** Has the incoming database go on after every id that was given out since its backup. */
async function continueIds(caller: Caller, incoming: string): Promise<void> {
  const used = readLastIds(caller.paths.state);
  for (const project of projectFolders(caller.paths.state)) {
    used.set("goals", Math.max(used.get("goals") ?? 0, await lastIdInCommits(project, caller.env)));
  }

  const store = openStore(incoming);
  try {
    skipIds(store, used);
  } finally {
    store.close();
  }
  // Only the file itself is moved into place, so nothing may be left in its log.
  flushStore(storeFile(incoming));
}

/** When the whole state folder was lost, only the commits that goals made still know their ids. */
async function lastIdInCommits(project: string, env: NodeJS.ProcessEnv): Promise<number> {
  const alternates = join(project, "git/objects/info/alternates");
  const [objects] = existsSync(alternates) ? readFileSync(alternates, "utf8").split("\n") : [];
  if (!objects) return 0;

  const ask = ["log", "--all", "--no-show-signature", "--grep=Goal: [0-9]", "--format=%B"];
  const messages = await userGit(dirname(objects), env)(ask, { env: { GIT_DIR: "." } }).catch(() => "");
  const ids = [...messages.matchAll(/^\s*Goal: (\d{1,9})\n\s*Evidence: /gm)];
  return ids.reduce((last, [, id]) => Math.max(last, Number(id)), 0);
}
