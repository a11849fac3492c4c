import { stripVTControlCharacters } from "node:util";
import { truncateMiddle } from "../../../base/text.ts";
import type { CheckResult } from "../../../checks/check.ts";

/** A run of digits with its sign, separators and exponent. The hyphen in `run-2` or `1-3` is not a sign. */
const NUMBER = /((?<![\w.])-)?(\d+([.,_]\d+)*|(?<![\w.])\.\d+)(e[+-]?\d+)?/gi;
const WITH_THOUSANDS = /^-?[1-9]\d{0,2}([,_]\d{3})+(\.\d+)?$/;
const MAX_OUTPUT_SHOWN = 400;

/** The message is the rest of a sentence about the command. */
export class NoNumberError extends Error {}

/** Returns the last number that a command printed. */
export function readNumber(run: Pick<CheckResult, "output" | "exitCode" | "timedOut">): number {
  if (run.timedOut) throw new NoNumberError("ran out of time");

  const output = stripVTControlCharacters(run.output).trim();
  const written = output.match(NUMBER)?.at(-1);
  const shown = output ? `. It printed:\n${truncateMiddle(output, MAX_OUTPUT_SHOWN)}` : "";
  // `grep -c` fails when its count is 0. After any other failure, the last number is probably a line of a stack trace.
  if (run.exitCode !== 0 && output !== written)
    throw new NoNumberError(`failed with exit code ${run.exitCode}${shown}`);
  if (!written) throw new NoNumberError(`printed no number${shown}`);

  const value = Number(WITH_THOUSANDS.test(written) ? written.replace(/[,_]/g, "") : written);
  if (!Number.isFinite(value)) throw new NoNumberError(`ended with "${written}", which is not a number such as 1234.5`);
  return value;
}
