/** How a set of fixes changed the errors in their file. */
export interface FixEffect {
  /** Errors that went away. */
  gone: number;
  /** Errors that the fixes were meant for, and that are still there. */
  missed: number;
  /** New errors in the text that the fixes wrote. */
  caused: number;
  /** New errors elsewhere in the file, except those that the next round can fix. */
  uncovered: number;
}

/**
 * A fix must remove the error that it was for, and the text that it wrote must be free of errors.
 *
 * An unresolved name has the type `any`, which hides every mistake in how it is used. So a fix that gives a name its
 * real type may uncover errors further on. Those that the next round can fix are no objection. The rest must be fewer
 * than the errors that went away: if a name fits nowhere it is used, it is probably the wrong name. Only a fix tried
 * alone gets this allowance, so that a wrong one cannot hide among right ones.
 */
export function shouldKeepFixes(
  { gone, missed, caused, uncovered }: FixEffect,
  fixes: { revealsType?: boolean }[],
): boolean {
  if (missed > 0 || caused > 0) return false;

  const mayUncover = fixes.length === 1 && fixes[0]?.revealsType;
  return uncovered < gone && (uncovered === 0 || mayUncover === true);
}
