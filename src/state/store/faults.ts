import { statfsSync } from "node:fs";
import { ActionableError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";

/** The database is missing or empty although one was created. Starting a new one would silently lose the queue. */
export class StoreDamaged extends Error {}

/** With less free space, writes begin to fail, and a check may fail because of the disk. */
const MIN_FREE_BYTES = 4 * 1024 * 1024;

export function isDiskFull(folder: string): boolean {
  const { bavail, bsize, blocks } = statfsSync(folder);
  return blocks > 0 && bavail * bsize < MIN_FREE_BYTES;
}

const getErrorCode = (error: unknown) => String((error as { code?: unknown } | undefined)?.code);

export const isDiskFullError = (error: unknown) =>
  /^(ENOSPC|EDQUOT|SQLITE_FULL|SQLITE_IOERR_SHMSIZE)$/.test(getErrorCode(error)) ||
  /no space left on device|out of diskspace/i.test(String(error));

/** Replaces an error of the state folder's disk or database with one that a user can act on. Others are returned unchanged. */
export function explainStoreFault(error: unknown, state: string): unknown {
  const code = getErrorCode(error);
  if (error instanceof StoreDamaged || /^SQLITE_(CORRUPT|NOTADB)/.test(code)) {
    return new ActionableError(
      `The database in ${state} is damaged. Goals' branches are safe in their repositories, and a restore keeps the damaged file.`,
      [
        nextStep("To go back to a backup", "restore", "<backup>"),
        nextStep("To start afresh", "restore", undefined, { empty: true }),
      ],
    );
  }
  if (isDiskFullError(error))
    return new ActionableError(
      `The disk is full. Make some room and try again; all that is queued in ${state} is kept.`,
    );
  if (/^SQLITE_(READONLY|CANTOPEN|IOERR|PERM)/.test(code)) {
    return new ActionableError(
      `The database in ${state} cannot be opened or written (${code}). See that the folder is yours and its disk has room.`,
    );
  }
  return error;
}
