import { statfsSync } from "node:fs";

/** The database is not what was stored. Going on as if it were new would lose the queue without a word. */
export class StoreDamaged extends Error {}

/** Below this, writes begin to fail, and a failing check may be the disk's fault. */
const MIN_FREE_BYTES = 4 * 1024 * 1024;

export function isDiskFull(folder: string): boolean {
  const { bavail, bsize, blocks } = statfsSync(folder);
  return blocks > 0 && bavail * bsize < MIN_FREE_BYTES;
}

const getErrorCode = (error: unknown) => String((error as { code?: unknown } | undefined)?.code);

export const isDiskFullError = (error: unknown) =>
  /^(ENOSPC|EDQUOT|SQLITE_FULL|SQLITE_IOERR_SHMSIZE)$/.test(getErrorCode(error)) ||
  /no space left on device|out of diskspace/i.test(String(error));

/** One plain message with the way back, for an error that comes from the state folder's disk or database. */
export function describeStoreFault(error: unknown, state: string): string | undefined {
  if (error instanceof StoreDamaged || /^SQLITE_(CORRUPT|NOTADB)/.test(getErrorCode(error))) {
    const ways = "`goal restore <backup>` goes back to a backup, and `goal restore --empty` starts afresh";
    return `The database in ${state} is damaged. ${ways}; both keep the damaged file. Goals' branches are safe in their repositories.`;
  }
  if (isDiskFullError(error))
    return `The disk is full. Make some room and try again; all that is queued in ${state} is kept.`;
  if (/^SQLITE_(READONLY|CANTOPEN|IOERR|PERM)/.test(getErrorCode(error))) {
    return `The database in ${state} cannot be opened or written (${getErrorCode(error)}). See that the folder is yours and its disk has room.`;
  }
  return undefined;
}
